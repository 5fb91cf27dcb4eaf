"""Configuring, planning, starting and running, against hand-written CMake."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from common import MODULE, configure, seconds, show, write_project

GPU = {"GPU_SHARDING_DEVICE": "H100"}  # In place of a real GPU, whose probe would be cached.
LOOPS = """
foreach(i RANGE 10000 109999)
  add_test(NAME g/i=${i} COMMAND /bin/false ${i})
  if(i MATCHES "00$")
    set_tests_properties(g/i=${i} PROPERTIES LABELS L0)
  else()
    set_tests_properties(g/i=${i} PROPERTIES LABELS L2)
  endif()
endforeach()"""
PLANNING_RULES = """gpu_sharding_level(g L0 RATIO 0.01 FILTER "a + b < 12")
gpu_sharding_invalid(g WHEN "c == d and e > 4")"""
# The first test fails and ends the run, so this is the whole cost of starting.
START = ["-L", "L0", "--stop-on-failure"]
PRESETS = {
    "version": 3,
    "configurePresets": [{"name": "build", "binaryDir": "build"}],
    "testPresets": [
        {
            "name": "L0",
            "configurePreset": "build",
            "filter": {"include": {"label": "L0"}},
            "execution": {"stopOnFailure": True},
        }
    ],
}
Contender = TypeVar("Contender")


def matrix(axes: int, rules: str = "") -> str:
    """Ten to the power of `axes` cases."""
    names = "abcdef"[:axes]
    fields = " ".join(f"{{{name}}}" for name in names)
    parameters = "\n".join(f"gpu_sharding_param(g {name} VALUES 0..9)" for name in names)
    return f"gpu_sharding_add_matrix(g COMMAND /bin/true {fields})\n{parameters}\n{rules}"


def failing_matrix() -> str:
    """The tests of LOOPS, as a matrix."""
    return matrix(5, "gpu_sharding_level(g L0 RATIO 0.01)").replace("/bin/true", "/bin/false")


def single_tests(count: int) -> str:
    return "\n".join(f"gpu_sharding_add_test(NAME t{i} COMMAND true {i})" for i in range(count))


def plan_command(project: Path) -> list[str]:
    tool = project / "build/gpu-sharding/bin/gpu-sharding"
    return [str(tool), "list", "--deselect-not-run", "--test-level=L0", "--shard=3/64"]


def planning_megabytes(project: Path) -> float:
    """The peak memory of planning. A process of its own measures it, as a peak cannot be reset."""
    peak = "import resource as r, subprocess as s, sys;"
    peak += "s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    peak += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1000)"
    command = [sys.executable, "-c", peak, *plan_command(project), "--target-cc=90"]
    return float(subprocess.check_output(command))


def ctest(folder: Path, *arguments: str, repeats: int = 3) -> float:
    command = ["ctest", "--test-dir", str(folder / "build"), *arguments]
    if "--stop-on-failure" in arguments:
        command = ["sh", "-c", '"$@" 2>/dev/null | grep "1 tests failed"', "sh", *command]
    return seconds(*command, repeats=repeats, **GPU)


def in_turns(measure: Callable[[Contender], float], *contenders: Contender) -> list[float]:
    """The median time of each. They take turns, because a shared machine's speed drifts."""
    rows = [[measure(contender) for contender in contenders] for _ in range(7)]
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def configuring_and_starting(folder: Path, with_slow_baseline: bool) -> None:
    stock = write_project(folder / "loops", LOOPS)
    ours = write_project(folder / "ours", MODULE + failing_matrix())
    configure(ours)
    baseline, declared = in_turns(configure, stock, ours)
    show("Baseline: configuring 100,000 tests with foreach", baseline)
    show("Configuring them as a matrix", declared, baseline)
    if with_slow_baseline:
        baseline = ctest(stock, *START, repeats=1)
        show("Baseline: starting ctest -L L0 on those tests", baseline)
    started = ctest(ours, *START)
    show("Starting it on the matrix", started, baseline)
    (ours / "CMakePresets.json").write_text(json.dumps(PRESETS))
    preset = ["sh", "-c", 'cd "$0" && ctest --preset L0 2>/dev/null | grep "1 tests failed"']
    by_label, by_preset = in_turns(
        lambda how: (
            seconds(*preset, ours, repeats=1, **GPU) if how else ctest(ours, *START, repeats=1)
        ),
        False,
        True,
    )
    show("Starting a preset of that label, against -L L0", by_preset, by_label)


def planning(folder: Path) -> None:
    times = []
    for axes in (5, 6):
        project = write_project(folder / f"plan{axes}", MODULE + matrix(axes, PLANNING_RULES))
        configure(project)
        times.append(seconds(*plan_command(project), repeats=5, **GPU))
    show("Baseline: planning 100,000 cases in 64 shards", times[0])
    show("Planning 1,000,000", times[1], times[0])
    print(f"Its peak memory: {planning_megabytes(project):.0f} MB")


def declaring(folder: Path) -> None:
    times = []
    for count in (500, 5000):
        project = write_project(folder / f"single{count}", MODULE + single_tests(count))
        times.append(configure(project, 3))
    show("Baseline: declaring 500 single tests", times[0])
    show("Declaring 5,000", times[1], times[0])


def running(folder: Path) -> None:
    bare = "foreach(i RANGE 999)\nadd_test(NAME t${i} COMMAND /bin/true ${i})\nendforeach()"
    stock = write_project(folder / "bare", bare)
    ours = write_project(folder / "launched", MODULE + matrix(3))
    configure(stock)
    configure(ours)
    baseline, launched = in_turns(lambda project: ctest(project, repeats=1), stock, ours)
    show("Baseline: running 1,000 trivial tests from add_test", baseline)
    show("Running them as cases, each with a GPU", launched, baseline)


def adopting(folder: Path) -> None:
    tests = "foreach(i RANGE 10000 14999)\nadd_test(NAME t${i} COMMAND /bin/false)\nendforeach()\n"
    stock = write_project(folder / "unadopted", tests)
    ours = write_project(folder / "adopted", tests + MODULE + "gpu_sharding_adopt(all)")
    configure(stock)
    configure(ours)
    for filters in ("", "-R t1"):
        baseline, adopted = in_turns(partial(start_all, filters.split()), stock, ours)
        show(f"Baseline: starting ctest {filters} on 5,000 tests", baseline)
        show("Starting it with all of them adopted", adopted, baseline)
        print(f"That is {adopted / (2 * baseline + 1):.2f} of twice the baseline plus a second")


def start_all(filters: list[str], project: Path) -> float:
    return ctest(project, *filters, "--stop-on-failure", repeats=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        configuring_and_starting(Path(scratch), "--quick" not in sys.argv)
        planning(Path(scratch))
        declaring(Path(scratch))
        running(Path(scratch))
        adopting(Path(scratch))
