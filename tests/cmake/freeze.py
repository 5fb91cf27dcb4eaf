"""Records what GpuSharding writes for the examples. See tests/data/README.md.

As a program, it keeps the recordings of this release in tests/data. test_promises.py makes them
again, from the sources that were kept with them, and compares.
"""

import json
import lzma
import re
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from harness import A100, DATA, DEV_BUILD, H100, MI300X, ROOT, Project, amd, nvidia, require

RELEASES = DATA / "releases"
VERBS = ["probe", "spec", "list", "explain", "audit", "submit", "merge"]

# The settings under which each project is listed.
VIEWS = {
    "all": {},
    "level": {"level": "L0"},
    "shard": {"level": "L1", "shard": "2/3", "deselect": "OFF"},
    "all shards": {"shard": "all/3", "large": "include", "deselect": "ON"},
}

# What no example has: every way to end, and the remaining reasons not to run.
OUTCOMES = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.22)
        project(outcomes NONE)
        include(GpuSharding)

        gpu_sharding_add_matrix(g COMMAND sh ${CMAKE_SOURCE_DIR}/case.sh {does} {m} LABELS own
                                COST m GPUS "9 if does == 'needs' else 1")
        gpu_sharding_param(g does VALUES pass fail xfail skip flake marked needs foreign)
        gpu_sharding_param(g m VALUES 1..8)
        gpu_sharding_xfail(g WHEN "does == 'xfail'" REASON "a known fault")
        gpu_sharding_mark(g PARAM does VALUES marked SKIP "not written yet")
        gpu_sharding_mark(g PARAM does VALUES foreign ARCH amd)
        gpu_sharding_invalid(g WHEN "m > 100")
        gpu_sharding_level(g L0 FILTER "m == 1")

        add_executable(program IMPORTED)
        set_property(TARGET program PROPERTY IMPORTED_LOCATION ${CMAKE_SOURCE_DIR}/gtests)
        gpu_sharding_add_gtests(unit TARGET program BATCH 9
                                ENVIRONMENT FAKE_GTESTS=${CMAKE_SOURCE_DIR}/cases)
    """,
    "case.sh": """
        case $1 in
          fail | xfail) echo "wrong result at m=$2"; exit 1 ;;
          skip) exit 77 ;;
          flake) test -n "$MENDED" ;;
        esac
    """,
    "cases": "A|Passes|pass\nA|Fails|fail\nA|Skips|skip\nB|Crashes|crash\nB|Passes|pass\n",
}


class Recorder:
    """Runs a project, and keeps what it writes in `written`, by "<kind>: <title>"."""

    def __init__(self, folder, sources):
        self.project = Project(folder)
        self.project.env["FAKE_LOG"] = folder / "log"
        self.written = {}
        for name, text in sources.items():
            self.project.write(name, text)

    def anonymous(self, text):
        """Puts tokens in place of this machine's paths and name."""
        text = text.replace(str(self.project.folder), "@FOLDER@").replace(
            f"{ROOT}/tests/", "tests/"
        )
        text = re.sub(r'(?<=")/[^" ]*/cmake(?=")', "@CMAKE@", text)
        host = re.escape(socket.gethostname())
        return re.sub(rf'("host": "|\d-|on ){host}\b', r"\1node1", text)

    def keep(self, key, text):
        self.written[key] = json.loads(self.anonymous(text))
        return self.written[key]

    def configure(self, **env):
        self.project.cmake(f"-DCMAKE_MODULE_PATH={ROOT}/cmake", **env).ok()

    def tool(self, title, verb, *arguments, **env):
        result = self.project.tool(verb, "--json", *arguments, **env)
        assert result.stdout, result.stderr
        self.written[f"exit: {verb} {title}"] = result.code
        return self.keep(f"{verb}: {title}", result.stdout)

    def tests(self, title, *arguments, **env):
        """The properties of each test. Its command is the launcher's, which is no promise."""
        tests = self.project.registered(*arguments, **env)
        self.keep(f"ctest: {title}", json.dumps({n: test.properties for n, test in tests.items()}))

    def plans(self, explained, devices=("H100", "B200"), **env):
        for title, settings in VIEWS.items():
            self.tool(title, "list", **settings, **env)
            self.tests(title, **settings, **env)
        for name in explained:
            self.tool(name, "explain", name, **env)
        self.tool("devices", "audit", "--device", *devices)

    def ctest(self, title, *arguments, **env):
        result = self.project.ctest(*arguments, **env)
        self.written[f"exit: ctest {title}"] = result.code
        self.written[f"verdicts: {title}"] = result.verdicts

    def run(self, level, **env):
        self.ctest(level, "-L", level, results=level, **env)
        self.tool(level, "merge", level)


def blockscaled(recorder):
    recorder.configure()
    name = "gemm/shape=64x64x32x1/ab=e5m2/c=f32/sf=e8m0/vec={}/tile=128x64/cluster=1x1"
    name += "/a_major=k/b_major=k/c_major=n/prefetch=0"
    recorder.plans([name.format(16), name.format(32)], target_cc=100)
    recorder.run("L0", target_cc=100)


def quickstart(recorder):
    recorder.configure(FAKE_NVIDIA="")
    recorder.project.make()
    shapes = ["m=256/n=128/k=1024", "m=100/n=36/k=50", "m=1536/n=1536/k=1536"]
    recorder.plans([f"gemm/dtype=i8/{shape}/tile=16" for shape in shapes])
    recorder.run("L0")
    recorder.run("L2")


def gtest(recorder):
    recorder.configure()
    recorder.project.make()
    recorder.plans(["unit/SM100Tma.The64ByteModeHalvesConflicts"])
    recorder.run("L0")
    recorder.run("L2")


def ring(recorder):
    require(shutil.which("oshcc"), "Open MPI")
    recorder.configure()
    recorder.project.make()
    recorder.plans(["ring_posix/ranks=4"])
    recorder.run("L0", OMPI_ALLOW_RUN_AS_ROOT=1, OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)


def variants(recorder):
    require(shutil.which("nvcc"), "nvcc")
    recorder.configure()
    recorder.plans([])


def cuda(recorder):
    require(shutil.which("nvcc"), "nvcc")
    recorder.configure()
    recorder.plans(["reduce/dtype=f64/n=1000/block=256"])


def hip(recorder):
    require(shutil.which("hipcc"), "hipcc")
    recorder.configure(device="MI210")
    recorder.plans(["transpose/rows=100/columns=33/tile=8"], ["MI210", "H100"], device="MI210")


def outcomes(recorder):
    project = recorder.project
    shutil.copy(DEV_BUILD / "fakes/gtests", project.source)
    recorder.configure()
    recorder.plans(["g/does=xfail/m=2", "g/does=needs/m=1"])
    recorder.tests("no device", FAKE_NVIDIA="")
    recorder.tests("empty shard", "-L", "L0", shard="99/99")
    recorder.tests("cannot list", FAKE_MAIN="crash")
    recorder.tests("nothing selected", large="only")
    saved = project.write("list.json", project.tool("list", "--json", "--device=MI300X").stdout)
    recorder.tool("against", "audit", "--against", saved, "--device=H100")

    # The run that tests/data/formats keeps: two shards, of which the second is run again.
    for title, env in {
        "shard 1": {"shard": "1/2"},
        "shard 2": {"shard": "2/2"},
        "shard 2 again": {"shard": "2/2", "rerun": "ON", "MENDED": 1},
    }.items():
        recorder.ctest(title, "-L", "L1", results="nightly", run="nightly", **env)
    recorder.tool("nightly", "merge", "nightly", "--timings", "timings.json")

    def objection(kind, *runs, only="does=pass"):
        for number, env in enumerate(runs):
            project.ctest("-R", only, results=f"{kind}/{number}", run="r", **env)
        recorder.tool(kind, "merge", kind)

    objection("failed", {}, only="does=(pass|fail)")
    objection("missing_shard", {"shard": "1/2"})
    objection("repeated", {}, {})
    objection("plans_differ", {"shard": "1/2"}, {"shard": "2/2", "level": "L0"})
    objection("alarm", {"FAKE_NVIDIA": ""})
    objection("nothing_tested", {}, only="does=skip")
    project.ctest("-R", "does=pass", results="damaged")
    [path] = (project.folder / "damaged").glob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-20])
    recorder.tool("damaged", "merge", "damaged")


def tool(recorder):
    project = recorder.project
    project.configure("")
    recorder.tool("nvidia", "probe", FAKE_NVIDIA=nvidia(H100, A100))
    recorder.tool("amd", "probe", FAKE_NVIDIA="", FAKE_AMD=amd(MI300X))
    recorder.tool("none", "probe", FAKE_NVIDIA="")
    recorder.tool("all", "spec")
    recorder.tool("scaled", "spec", "H100", "--clock-mhz=990", "--memory-clock-mhz=1000")
    for verb in VERBS:
        usage = project.tool(verb, "--help").ok().stdout
        flags = ",".join(re.findall(r"^  (-\S+)", usage, re.M)).split(",")
        recorder.written[f"names: flags of {verb}"] = flags
    cache = (project.build / "CMakeCache.txt").read_text()
    recorder.written["names: variables"] = re.findall(r"^GPU_SHARDING_\w+", cache, re.M)


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (blockscaled, quickstart, gtest, ring, variants, cuda, hip, outcomes, tool)
}


def record(name, folder, sources):
    recorder = Recorder(folder, sources)
    SCENARIOS[name](recorder)
    return recorder


def load(path):
    """A kept recording: its `sources`, and what was `written`."""
    return json.loads(lzma.decompress(path.read_bytes()))


def keep_stored_files(recorder, folder):
    """Keeps the files that a user would store, as the release wrote them."""
    project = recorder.project
    files = {
        "list.json": project.tool("list", "--json").ok().stdout,
        "profile.json": project.tool("probe", "--json", FAKE_NVIDIA=nvidia(H100, A100)).ok().stdout,
        "timings.json": (project.folder / "timings.json").read_text(),
    }
    for number, path in enumerate(sorted((project.folder / "nightly").glob("*.jsonl")), 1):
        files[f"results/{number}.jsonl"] = path.read_text()
    (folder / "results").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(recorder.anonymous(text))


def main(release):
    (RELEASES / release).mkdir(parents=True)
    for name in SCENARIOS:
        files = sorted((ROOT / "examples" / name).glob("*"))
        sources = OUTCOMES if name == "outcomes" else {f.name: f.read_text() for f in files}
        with tempfile.TemporaryDirectory() as folder:
            recorder = record(name, Path(folder), sources)
            if name == "outcomes":
                keep_stored_files(recorder, DATA / "formats" / f"written-by-{release}")
        text = json.dumps({"sources": sources, "written": recorder.written})
        (RELEASES / release / f"{name}.json.xz").write_bytes(lzma.compress(text.encode()))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: tests/cmake/freeze.py <release>")
    main(sys.argv[1])
