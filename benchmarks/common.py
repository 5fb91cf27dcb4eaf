"""What the benchmarks share. Each prints its measurements beside a baseline from the same run."""

import os
import resource
import statistics
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
os.environ.setdefault("GPU_SHARDING_CACHE_DIR", str(ROOT / "build/programs"))


def module(root: Path) -> str:
    """The lines that include the copy of GpuSharding at `root`."""
    return f'list(APPEND CMAKE_MODULE_PATH "{root}/cmake")\ninclude(GpuSharding)\n'


MODULE = module(ROOT)


def export(commit: str, folder: Path) -> Path:
    """Writes the files of one of this repository's commits to `folder`."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def write_project(folder: Path, body: str, languages: str = "NONE") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    head = f"cmake_minimum_required(VERSION 3.22)\nproject(benchmark {languages})\n"
    (folder / "CMakeLists.txt").write_text(f"{head}enable_testing()\n{body}\n")
    return folder


def seconds(*command: str | Path, repeats: int = 1, **env: str) -> float:
    """The median wall time of a command that must succeed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, env={**os.environ, **env}, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cpu_seconds() -> float:
    """The CPU time of all the commands that have ended so far, and of their descendants."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def configure(folder: Path, repeats: int = 1, /, **env: str) -> float:
    build = folder / "build"
    return seconds("cmake", "-G", "Ninja", "-S", folder, "-B", build, repeats=repeats, **env)


def show(title: str, time: float, baseline: float | None = None) -> None:
    ratio = f"{time / baseline:10.3f} x the baseline" if baseline else ""
    print(f"{title:<62}{time:9.3f} s{ratio}", flush=True)
