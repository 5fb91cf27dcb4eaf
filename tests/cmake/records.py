"""Results whose records a test writes or edits, where a real run would be too slow or too noisy."""

import json
import random

from harness import H100


def sealed(record, start_id):
    """A line of results with its check: FNV-1a, and then one step of SplitMix64."""
    text = json.dumps(record)[:-1]
    bits, mask = 0xCBF29CE484222325, (1 << 64) - 1
    for byte in (start_id + text).encode():
        bits = (bits ^ byte) * 0x100000001B3 & mask
    bits = bits + 0x9E3779B97F4A7C15 & mask
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
    digits = f"{bits ^ bits >> 31:016x}"[::-1][:10]
    return f'{text}, "check": "{digits}"}}'


def set_seconds(folder, seconds_of):
    """Gives each attempt in the folder the time seconds_of(its name, its shard)."""
    for path in sorted(folder.rglob("*.jsonl")):
        lines = path.read_text().splitlines()
        start = json.loads(lines[0])
        for at, record in enumerate(map(json.loads, lines[2:]), 2):
            if record.get("seconds") is not None:
                del record["check"]
                record["seconds"] = seconds_of(record["name"], start["shards"][0])
                lines[at] = sealed(record, start["id"])
        path.write_text("\n".join(lines) + "\n")


def big_run(project, output_of):
    """Records 100,000 cases in four shards. A case fails if output_of(its name) is not None."""
    parameters = {
        "dtype": "f64 f32 tf32 f16 bf16 e4m3 e5m2 i8 u8 i4",
        "m": "16 24 64 100 128 256 1000 1024 4096 8192",
        "n": "16 24 64 100 128 256 1000 1024 4096 8192",
        "k": "16 32 48 64 96 128 256 512 1024 4096",
        "stages": "1..10",
    }
    project.configure(
        "gpu_sharding_add_matrix(gemm COMMAND false)\n"
        + "\n".join(f"gpu_sharding_param(gemm {n} VALUES {v})" for n, v in parameters.items())
    )
    rng = random.Random(1)
    for shard in range(1, 5):
        register = ["register", project.build / "gpu-sharding", "."]
        project.tool(*register, shard=f"{shard}/4", run="nightly").ok()
        path = max(project.results.glob("*.jsonl"))
        start = json.loads(path.read_text().split("\n")[0])
        free = [start["began"]] * 2
        listing = project.tool("list", "--deselect-not-run", shard=f"{shard}/4").stdout
        with path.open("a") as file:
            for name in (line.split()[1] for line in listing.splitlines() if "SHARDING" in line):
                output = output_of(name)
                gpu = free.index(min(free))
                seconds = round(rng.lognormvariate(-3 + shard / 10, 1.5), 4)
                record = {"name": name, "verdict": "passed" if output is None else "failed"}
                record |= {"seconds": seconds, "began": free[gpu], "plan": start["plan"]}
                record |= {"visible": str(gpu), "device": H100["name"], "gpus": 1}
                if output is not None:
                    record |= {"note": "FAILED: exited with code 1", "output": output}
                    record["command"] = "./gemm_test --" + " --".join(name.split("/")[1:])
                print(sealed(record, start["id"]), file=file)
                free[gpu] += seconds
