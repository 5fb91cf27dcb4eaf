"""Every speed figure of docs/performance.md, for the working tree and for a commit, in turns.

The baselines in stock CMake are left out, because they are slow and the same for both. A ratio is
the median of the ratios of the turns, so that a drift in the machine's speed cancels out.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import gtests
import speed
from common import ROOT, configure, cpu_seconds, export, module, seconds, write_project

TOLERANCE = 1.1
FEWEST_TURNS = 3


@dataclass
class Figure:
    title: str
    declarations: Callable[[], str]
    measure: Callable[[Path], float]
    unit: str = "s"


def plan(project: Path) -> float:
    return seconds(*speed.plan_command(project), repeats=1, **speed.GPU)


def start(project: Path) -> float:
    return speed.ctest(project, *speed.START, repeats=1)


def run(project: Path) -> float:
    return speed.ctest(project, repeats=1)


def list_and_run(project: Path) -> float:
    """Runs ctest as if for the first time, without the listing and the results of the last turn."""
    for name in ("listings", "results"):
        shutil.rmtree(project / "build/gpu-sharding" / name, ignore_errors=True)
    return gtests.run(project)


def googletest(folder: Path, cases: int, batch: int) -> str:
    """Declares a GoogleTest program, which is built once for all the figures that use it."""
    program = folder / f"gtests{cases}/build/cases"
    if not program.exists():
        gtests.build(program.parents[1], cases, "")
    return f"""add_executable(cases IMPORTED)
set_target_properties(cases PROPERTIES IMPORTED_LOCATION "{program}")
{gtests.OURS.format(batch=batch)}"""


def figures(folder: Path) -> Iterator[Figure]:
    thousands, million = (partial(speed.matrix, axes, speed.PLANNING_RULES) for axes in (5, 6))
    yield Figure("Configuring again", partial(speed.single_tests, 1), configure)
    yield Figure("Configuring 100,000 cases", speed.failing_matrix, configure)
    yield Figure("Starting ctest -L L0 on them", speed.failing_matrix, start)
    yield Figure("Planning 100,000 cases", thousands, plan)
    yield Figure("Planning 1,000,000 cases", million, plan)
    yield Figure("Planning 1,000,000 cases: peak memory", million, speed.planning_megabytes, "MB")
    for count in (500, 5000):
        tests = partial(speed.single_tests, count)
        yield Figure(f"Declaring {count:,} single tests", tests, configure)
    yield Figure("Running 1,000 trivial cases", partial(speed.matrix, 3), run)
    for batch in (50_000, 1000):
        for cases in (10_000, 50_000):
            title = f"{cases:,} GoogleTest cases, BATCH {batch}"
            yield Figure(title, partial(googletest, folder, cases, batch), list_and_run)


def compare(figure: Figure, projects: list[Path], budget: float) -> None:
    """Measures both projects in turns for `budget` seconds, and prints a row of the table."""
    values: list[list[float]] = [[], []]
    cpu = [0.0, 0.0]
    deadline = time.monotonic() + budget
    while len(values[0]) < FEWEST_TURNS or time.monotonic() < deadline:
        for side in (1, 0) if len(values[0]) % 2 else (0, 1):
            before = cpu_seconds()
            values[side].append(figure.measure(projects[side]))
            cpu[side] += cpu_seconds() - before
    ratio = statistics.median(new / old for old, new in zip(*values, strict=True))
    medians = "".join(f"{statistics.median(side):9.3f} {figure.unit:<2}" for side in values)
    ratios = f"{ratio:7.2f}{cpu[1] / cpu[0]:11.2f}{len(values[0]):7}"
    remark = "  worse by more than a tenth" if ratio > TOLERANCE else ""
    print(f"{figure.title:<40}{medians}{ratios}{remark}", flush=True)


def main(folder: Path, commit: str, only: str, budget: float) -> None:
    roots = [export(commit, folder / "commit"), ROOT]
    print(f"{'':<40}{commit[:9]:>9}{'Now':>12}{'Ratio':>10}{'CPU ratio':>11}{'Turns':>7}")
    for number, figure in enumerate(figures(folder)):
        if only.lower() not in figure.title.lower():
            continue
        projects = [
            write_project(folder / f"{number}-{side}", module(root) + figure.declarations())
            for side, root in enumerate(roots)
        ]
        for project in projects:
            configure(project)
        compare(figure, projects, budget if figure.unit == "s" else 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--only", default="", help="measure the figures with this in their title")
    parser.add_argument("--seconds", type=float, default=6, help="the least time for each figure")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.commit, arguments.only, arguments.seconds)
