"""Covering samples of wide matrices, KEEP and narrow, against their targets.

    python3 benchmarks/wide.py [<folder of models>]

A model is a JSON file with `sizes`, the number of values of each parameter; `forbidden`, lists of
[parameter, value] that no case may have together; and `pict2`, `best2`, `pict3` and `best3`, the
sizes of PICT's sample and of the best known one, or null. Those whose names start with `u` have no
rules, and are left out of the means. Without a folder, only the kernels' spaces are measured.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checker import Model, Row, Rule
from common import MODULE, configure, seconds, write_project

misses: list[str] = []


def report(title: str, figure: str, is_met: bool = True) -> None:
    print(f"{title:<58}{figure}{'' if is_met else '   MISSED'}", flush=True)
    if not is_met:
        misses.append(title)


@dataclass
class Space:
    """Parameters with their values, and conditions that hold for every valid case."""

    values: dict[str, list[int]]
    conditions: list[str]

    def model(self) -> Model:
        names = list(self.values)
        rules = []
        for text in self.conditions:
            reads = compile(text, "a condition", "eval").co_names
            allows = eval(f"lambda {', '.join(reads)}: {text}")
            rules.append(Rule([names.index(name) for name in reads], allows))
        return Model(list(self.values.values()), rules)

    def declare(self, folder: Path, share: str, command: str = "true") -> Path:
        lines = ["set(GPU_SHARDING_LEVELS L0)", MODULE]
        lines.append(f"gpu_sharding_add_matrix(m GPUS 0 COMMAND {command})")
        for name, values in self.values.items():
            lines.append(f"gpu_sharding_param(m {name} VALUES {' '.join(map(str, values))})")
        lines += [f'gpu_sharding_invalid(m WHEN "not ({text})")' for text in self.conditions]
        configure(write_project(folder, "\n".join([*lines, f"gpu_sharding_level(m L0 {share})"])))
        return folder


def grid(sizes: list[int], forbidden: list[list[list[int]]]) -> Space:
    conditions = [" or ".join(f"p{p} != {value}" for p, value in cells) for cells in forbidden]
    return Space({f"p{p}": list(range(size)) for p, size in enumerate(sizes)}, conditions)


def hotspot() -> Space:
    ten = list(range(1, 11))
    values = {"bx": [1, 2, 4, 8, 16, *range(32, 1025, 32)], "by": [1, 2, 4, 8, 16, 32]}
    values |= {"tt": ten, "unroll": ten, "tx": ten, "ty": ten, "shp": [0, 1], "bsm": [*range(5)]}
    shared = "(bx * tx + 2 * tt) * (by * ty + 2 * tt) * (2 + shp) * 4"
    limits = [f"{shared} <= 49152", f"bsm * {shared} <= 102400"]
    return Space(values, ["32 <= bx * by <= 1024", "tt % unroll == 0", *limits])


def record_linkage() -> Space:
    values = {name: [0, 1] for name in ("cache_l", "cache_p", "dim1", "dim2")}
    values |= {"dest_l": [0, 1, 2], "dest_p": [0, 1, 2]}
    conditions = ["dest_p <= dest_l", "dim1 != dim2", "wg2 == 1 or wg2 % l2 == 0"]
    for i in (1, 2):
        values |= {f"{name}{i}": list(range(1, 9)) for name in ("l", "p", "wg", "wi")}
        conditions += [f"l{i} % p{i} == 0", f"8 % (l{i} * wg{i}) == 0"]
        conditions.append(f"l{i} % (p{i} * wi{i}) == 0")
    return Space(values, conditions)


def tool(folder: Path) -> str:
    return str(folder / "build/gpu-sharding/bin/gpu-sharding")


@dataclass
class Planned:
    text: str
    cpu: float
    megabytes: float

    @property
    def listing(self) -> Any:
        return json.loads(self.text)

    @property
    def sample(self) -> list[Row]:
        return [tuple(case["parameters"].values()) for case in self.listing["cases"]]


def plan_anew(folder: Path, *flags: str) -> Planned:
    """Plans without what the configure has remembered. GNU time measures it, because a child of
    this script would count the script's memory as its own."""
    shutil.rmtree(folder / "build/gpu-sharding/samples", ignore_errors=True)
    command = ["time", "-f", "%U %S %M", tool(folder), "list", "--json", "--deselect-not-run"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True, check=True)
    user, system, kibibytes = map(float, done.stderr.splitlines()[-1].split())
    return Planned(done.stdout, user + system, kibibytes * 1024 / 1e6)


def restart_ratio(folder: Path, baseline: Path, settings: str = "") -> float:
    """The time of starting ctest again, over that of the baseline. The two take turns."""
    start = f'{settings} exec ctest --test-dir "$0" -N 2>&1'
    turns = [
        [seconds("sh", "-c", start, own / "build") for own in (folder, baseline)] for _ in range(6)
    ]
    own, other = zip(*turns[1:], strict=True)
    return float(statistics.median(own) / statistics.median(other))


def standard_models(scratch: Path, baseline: Path, paths: list[Path], strength: int) -> None:
    most_ratio, most_cpu = (1.02, 3) if strength == 2 else (1.08, 30)
    ratios, peers, runs, restarts, beaten = [], [], [], [], []
    for path in paths:
        facts = json.loads(path.read_text())
        space = grid(facts["sizes"], facts["forbidden"])
        folder = space.declare(scratch / "model", f"STRENGTH {strength}")
        planned = plan_anew(folder)
        size = len(planned.sample)
        space.model().check(planned.sample, strength)
        pict, best = facts[f"pict{strength}"], facts[f"best{strength}"]
        restarts.append((restart_ratio(folder, baseline), size))
        cost = f"{planned.cpu:5.2f} s {planned.megabytes:4.0f} MB, again {restarts[-1][0]:.2f}"
        if restarts[-1][0] > 2:
            cost += (
                f"; {restart_ratio(folder, baseline, 'GPU_SHARDING_DESELECT=ON'):.2f} deselected"
            )
        report(f"  {path.stem}: best known {best}, PICT {pict}", f"{size:5} {cost}")
        beaten += [path.stem] if pict and size > pict else []
        if not path.stem.startswith("u"):
            ratios.append(size / best)
            peers += [pict / best] if pict else []
            runs.append(planned)
    title = f"Strength {strength}, {len(ratios)} constrained models:"
    mean, theirs = statistics.geometric_mean(ratios), statistics.geometric_mean(peers)
    report(f"{title} over the best", f"{mean:.3f}; PICT {theirs:.2f}", mean <= most_ratio)
    cpu, memory = max(run.cpu for run in runs), max(run.megabytes for run in runs)
    report(f"{title} at most", f"{cpu:.2f} s, {memory:.0f} MB", cpu <= most_cpu and memory <= 200)
    report(f"Strength {strength}: models where PICT has fewer", str(beaten), not beaten)
    worst, size = max(restarts)
    report(f"Strength {strength}: slowest restart", f"{worst:.2f}, with {size} cases", worst <= 2)


def kernels(scratch: Path, baseline: Path) -> None:
    for strength, least in ((2, 49), (3, 343)):
        space = grid([7] * 8, [])
        sample = plan_anew(space.declare(scratch / "array", f"STRENGTH {strength}")).sample
        space.model().check(sample, strength)
        report(f"Eight axes of 7, strength {strength}", str(len(sample)), len(sample) == least)
    for name, space, facts, most in (
        ("PRL 8x8", record_linkage(), (48_720, 897), 48),
        ("Hotspot", hotspot(), (349_853, 2_399), sys.maxsize),
    ):
        folder = space.declare(scratch / "kernel", "STRENGTH 2")
        planned, model = plan_anew(folder), space.model()
        valid, pairs = planned.listing["valid"], model.check(planned.sample, 2)
        assert valid == model.count_valid()
        assert pairs == planned.listing["coverage"]["L0"]["possible_pairs"]
        size = len(planned.sample)
        figures = f"{valid} valid, {pairs} pairs in {size} cases; {planned.cpu:.2f} s"
        is_met = (valid, pairs) == facts and size <= most and planned.cpu <= 2
        report(name, f"{figures}, {planned.megabytes:.0f} MB", is_met)
        ratio = restart_ratio(folder, baseline)
        report(f"{name}: restart", f"{ratio:.2f}", ratio <= 2)


def kept_picks(scratch: Path) -> None:
    for share in ("STRENGTH 2", "COUNT 29", "RATIO 0.001"):
        saved = plan_anew(grid([5, 4, 4, 4, 3, 3, 3, 2, 2], []).declare(scratch / "keep", share))
        (scratch / "saved.json").write_text(saved.text)
        folder = grid([5, 5, 4, 4, 3, 3, 3, 2, 2], []).declare(scratch / "keep", share)
        before = set(saved.sample)
        without = len(before & set(plan_anew(folder).sample))
        kept = len(before & set(plan_anew(folder, f"--keep={scratch}/saved.json").sample))
        figures = f"{kept} of {len(before)}; {without} without KEEP"
        report(f"Picks kept after adding a value, {share}", figures, kept == len(before))


def narrowing(scratch: Path) -> None:
    """The program fails if its arguments have every word of any line of the file of faults."""
    script = scratch / "faulty.sh"
    script.write_text("""
        [ -n "$FLAKY" ] && [ "$(od -An -N1 -tu1 /dev/urandom)" -lt 128 ] && exit 0
        while read -r a b; do
          case " $* " in *" $a "*"$b "*) exit 1 ;; esac
        done < "${0%/*}/faults"
    """)
    words = " ".join(f"p{p}={{p{p}}}" for p in range(20))
    folder = grid([3] * 20, []).declare(scratch / "narrow", "STRENGTH 2", f"sh {script} {words} .")

    def narrow(seed: int, causes: int, **env: str) -> tuple[str, Any]:
        generator = random.Random(seed)
        cells = [f"p{p}={generator.randrange(3)}" for p in range(20)]
        pairs = generator.sample([(a, b) for b in range(20) for a in range(b)], causes)
        (scratch / "faults").write_text("".join(f"{cells[a]}  {cells[b]}\n" for a, b in pairs))
        command = [tool(folder), "narrow", "--json", "/".join(["m", *cells])]
        done = subprocess.run(command, capture_output=True, env={**os.environ, **env})
        return " and ".join(cells[p].replace("=", " == ") for p in pairs[0]), json.loads(
            done.stdout
        )

    trials = [narrow(seed, 1) for seed in range(200)]
    exact = sum(planted == found["when"] for planted, found in trials)
    runs = [found["runs"] for _, found in trials]
    figures = f"{statistics.mean(runs):.1f} runs, at most {max(runs)}; exact in {exact} of 200"
    report("narrow, a pair among 20 axes", figures, exact == 200 and statistics.mean(runs) <= 18)
    told = sum(narrow(seed, 2)[1]["result"] == "several_causes" for seed in range(100))
    report("narrow, two causes at once", f"says so in {told} of 100", told == 100)
    trials = [narrow(seed, 1, FLAKY="1") for seed in range(100)]
    results = [found["result"] for _, found in trials]
    wrong = sum(found["when"] not in (None, planted) for planted, found in trials)
    counts = ", ".join(f"{results.count(result)} {result}" for result in sorted(set(results)))
    report("narrow, a case that fails half the time", f"{counts}; {wrong} wrong", wrong == 0)


def main(scratch: Path, models: list[Path]) -> None:
    baseline = grid([10, 10, 10], []).declare(scratch / "baseline", "RATIO 1")
    kernels(scratch, baseline)
    kept_picks(scratch)
    narrowing(scratch)
    for strength in (2, 3) if models else ():
        standard_models(scratch, baseline, models, strength)
    if misses:
        sys.exit("Missed: " + "; ".join(misses))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sorted(Path(sys.argv[1]).glob("*.json")) if sys.argv[1:] else [])
