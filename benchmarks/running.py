"""What a run costs beside its kernels: workers, whole levels, reuse and budgets.

Name some of the measurements to take only those. With --quick, the slow baselines are left out.
"""

import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import MODULE, ROOT, configure, seconds, show, write_project

SOURCE = ROOT / "benchmarks/stand_in.cpp"
CONTEXT = {"CONTEXT_MICROSECONDS": "300000"}
ONE = {"GPU_SHARDING_DEVICE": "H100"}
FOUR = {"GPU_SHARDING_DEVICE": "4xH100"}
QUICK = "--quick" in sys.argv


def program(name: str, constant: int = 0) -> str:
    return f"""add_executable({name} "{SOURCE}")
target_link_libraries({name} PRIVATE GpuSharding::worker)
target_compile_definitions({name} PRIVATE CONSTANT={constant})
"""


def built(folder: Path, body: str) -> Path:
    configure(write_project(folder, MODULE + body, "CXX"), 1, **ONE)
    seconds("cmake", "--build", folder / "build")
    return folder


def timed_matrix(folder: Path, microseconds: list[int], options: str) -> Path:
    """A project whose cases take these times."""
    folder.mkdir()
    rows = "".join(f"{number},{time}\n" for number, time in enumerate(microseconds))
    (folder / "cases.csv").write_text(f"i,time\n{rows}")
    matrix = f"gpu_sharding_add_matrix(g {options} COMMAND kernel {{time}} {{i}})\n"
    return built(folder, program("kernel") + matrix + "gpu_sharding_param(g FILE cases.csv)")


def product(axes: int, declaration: str) -> str:
    """Ten to the power of `axes` cases."""
    names = "abcdef"[:axes]
    fields = " ".join(f"{{{name}}}" for name in names)
    parameters = "".join(f"gpu_sharding_param(g {name} VALUES 0..9)\n" for name in names)
    return f"gpu_sharding_add_matrix(g {declaration} {fields})\n{parameters}"


def ctest(folder: Path, *arguments: str, repeats: int = 1, **env: str) -> float:
    command = ["ctest", "--test-dir", str(folder / "build"), *arguments]
    return seconds("sh", "-c", '"$@" 2>/dev/null', "sh", *command, repeats=repeats, **env)


def merge_command(folder: Path) -> list[str]:
    home = folder / "build/gpu-sharding"
    return [str(home / "bin/gpu-sharding"), "merge", str(home / "results")]


def timings_of(folder: Path) -> dict[str, str]:
    """Saves the timings of the latest run, and returns the setting that names them."""
    seconds(*merge_command(folder), "--timings", folder / "timings.json")
    return {"GPU_SHARDING_TIMINGS": str(folder / "timings.json")}


def log_normal(count: int, mean: float, seed: int) -> list[int]:
    """Microseconds, with a sigma of 1."""
    draws = random.Random(seed)
    return [round(draws.lognormvariate(math.log(mean) - 0.5, 1)) for _ in range(count)]


def one_device(folder: Path) -> None:
    project = timed_matrix(folder / "even", [5000] * 2000, "BATCH 500")
    kernel = project / "build/kernel"
    (project / "loop.txt").write_text("5000\n" * 2000)
    baseline = seconds(kernel, "--loop", project / "loop.txt", repeats=1, **CONTEXT)
    show("Baseline: one process loops over 2,000 cases of 5 ms", baseline)
    ours = ctest(project, repeats=3, **ONE, **CONTEXT)
    show("Running them with BATCH 500", ours, baseline)
    whole = ctest(project, repeats=3, GPU_SHARDING_BATCH="2000", **ONE, **CONTEXT)
    show("With BATCH 2000", whole, baseline)
    if QUICK:
        return
    loop = f'foreach(i RANGE 1999)\nadd_test(NAME t${{i}} COMMAND "{kernel}" 5000)\nendforeach()'
    configure(write_project(folder / "even-stock", loop))
    stock = ctest(folder / "even-stock", repeats=1, **CONTEXT)
    show("Baseline: running them from add_test", stock)
    show("With BATCH 500, against that", ours, stock)


def four_devices(folder: Path) -> None:
    times = log_normal(2000, 5000, seed=1)
    project = timed_matrix(folder / "uneven", times, "BATCH 500")
    bound = max(sum(times) / 4, max(times)) / 1e6 + 0.3
    show("Lower bound: a context and a quarter of 2,000 log-normal times", bound)
    blind = ctest(project, "-j4", repeats=3, **FOUR, **CONTEXT)
    show("Running them on four devices, without timings", blind, bound)
    ctest(project, "-j4", repeats=1, **FOUR)
    timed = ctest(project, "-j4", repeats=3, **FOUR, **CONTEXT, **timings_of(project))
    show("With timings", timed, bound)


def run_and_merge(project: Path) -> tuple[float, float]:
    """The seconds, and the megabytes of the largest process."""
    script = 'ctest --test-dir "$0" -j2 >/dev/null 2>&1 && "$@" | grep -q ^PASSED'
    command = ["sh", "-c", script, str(project / "build"), *merge_command(project)]
    start = time.perf_counter()
    process = os.posix_spawnp("sh", command, {**os.environ, **FOUR})
    _, status, usage = os.wait4(process, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def whole_levels(folder: Path) -> None:
    loop = "foreach(i RANGE 9999)\nadd_test(NAME t${i} COMMAND /bin/true ${i})\nendforeach()"
    configure(write_project(folder / "bare", loop))
    baseline = ctest(folder / "bare", "-j2")
    show("Baseline: 10,000 trivial tests from add_test, with -j2", baseline)
    for axes in (5,) if QUICK else (5, 6):
        body = program("kernel") + product(axes, "BATCH 500 COMMAND kernel 0")
        total, megabytes = run_and_merge(built(folder / f"whole{axes}", body))
        show(f"{10**axes:,} trivial worker cases, run and merged", total, baseline)
        print(f"The peak memory of any process: {megabytes:.0f} MB")
        baseline = total


def first_case(folder: Path) -> None:
    # Each case notes the time. The first then fails its test, which ends the run.
    (folder / "first").mkdir()
    (folder / "first/note").write_text('#!/bin/sh\ndate +%s.%N >>"$0.log"\nexit 1\n')
    (folder / "first/note").chmod(0o755)
    body = product(5, f'COMMAND "{folder}/first/note"') + "gpu_sharding_level(g L0 RATIO 0.01)"
    project = write_project(folder / "first", MODULE + body)
    configure(project, 1, **ONE)

    def wait_for(level: str) -> float:
        (project / "note.log").unlink(missing_ok=True)
        command = ["ctest", "--test-dir", str(project / "build"), "-L", level, "--stop-on-failure"]
        start = time.time()
        subprocess.run(command, env={**os.environ, **ONE}, capture_output=True, check=False)
        return float((project / "note.log").read_text().split()[0]) - start

    rows = [(wait_for("L0"), wait_for("L2")) for _ in range(5)]
    small, whole = (statistics.median(column) for column in zip(*rows, strict=True))
    show("Baseline: until the first case of 1% of 100,000 plain commands", small)
    show("Until the first of them all", whole, small)


def reuse(folder: Path) -> None:
    def declarations(changed: int) -> str:
        return "".join(
            program(f"p{number}", 2 * number + (number == changed))
            + f"gpu_sharding_add_matrix(m{number} BATCH 500 COMMAND p{number} 5000 {{i}})\n"
            + f"gpu_sharding_param(m{number} i VALUES 1..100)\n"
            for number in range(20)
        )

    project = built(folder / "reuse", declarations(changed=-1))
    first = ctest(project, repeats=1, **ONE, **CONTEXT)
    show("Baseline: 20 programs, each with 100 cases of 5 ms", first)
    shutil.move(project / "build/gpu-sharding/results", project / "earlier")
    built(project, declarations(changed=7))
    earlier = {"GPU_SHARDING_REUSE": str(project / "earlier")}
    second = ctest(project, repeats=1, **earlier, **ONE, **CONTEXT)
    show("A second run, after one of them changed", second, first)
    seconds(*merge_command(project))


def budget(folder: Path) -> None:
    for kind, options, times in (
        ("plain cases", "", log_normal(600, 150_000, seed=2)),
        ("a worker's cases", "BATCH 500", log_normal(6000, 15_000, seed=3)),
    ):
        project = timed_matrix(folder / f"budget{len(times)}", times, options)
        context = CONTEXT if options else {}
        show(f"All {len(times):,} {kind}", ctest(project, "-j4", repeats=1, **FOUR, **context))
        settings = {"GPU_SHARDING_BUDGET": "10s", **timings_of(project), **FOUR, **context}
        show(
            "Within a budget of 10 s, against that",
            ctest(project, "-j4", repeats=1, **settings),
            10,
        )


if __name__ == "__main__":
    MEASUREMENTS = (one_device, four_devices, whole_levels, first_case, reuse, budget)
    named = [each for each in MEASUREMENTS if each.__name__ in sys.argv]
    with tempfile.TemporaryDirectory() as scratch:
        for measure in named or MEASUREMENTS:
            measure(Path(scratch))
