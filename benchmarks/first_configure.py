"""What include(GpuSharding) adds to a configure: from source, from the cache, from a release."""

import argparse
import hashlib
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from common import (
    MODULE,
    ROOT,
    configure,
    cpu_seconds,
    export,
    module,
    seconds,
    show,
    write_project,
)

FIRST_RELEASE = "96e9cf8"
TEST = "gpu_sharding_add_test(NAME t COMMAND true)"
FETCH = """include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()
FetchContent_Declare(GpuSharding URL "file://{archive}" URL_HASH SHA256={sha256})
FetchContent_MakeAvailable(GpuSharding)
include(GpuSharding)
"""


def cold_build(folder: Path, body: str) -> tuple[float, float]:
    """The wall time and the CPU time of a configure that builds the programs."""
    before = cpu_seconds()
    wall = configure(write_project(folder, body))
    return wall, cpu_seconds() - before


def new_trees(folder: Path, body: str, **env: str) -> float:
    """The median time to configure a build tree that does not exist yet."""
    return statistics.median(
        configure(write_project(folder / str(i), body), 1, **env) for i in range(5)
    )


def pack(folder: Path, programs: Path) -> Path:
    """Stands in for scripts/release, which would build again and needs a commit."""
    root = folder / "gpu-sharding"
    for name in ("cmake", "docs", "packaging", "src"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "CMakeLists.txt", root)
    script = ROOT / "packaging/add_programs.cmake"
    seconds("cmake", f"-DROOT={root}", f"-DPROGRAMS={programs}", "-P", script)
    return Path(shutil.make_archive(str(root), "gztar", folder, root.name))


def main(folder: Path, commit: str, archive: Path | None) -> None:
    # The programs go to their default place, which is made to be an empty folder.
    for name in ("CACHE_DIR", "PROGRAMS_DIR"):
        os.environ.pop(f"GPU_SHARDING_{name}", None)
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")

    _, old_cpu = cold_build(folder / "old", module(export(commit, folder / "commit")) + TEST)
    first, cpu = cold_build(folder / "first", MODULE + TEST)
    show(f"Baseline: CPU time of the first configure at {commit}", old_cpu)
    show("CPU time of the first configure (target: 1.25 x)", cpu, old_cpu)
    show("Baseline: the first build tree on a machine", first)
    show("A second build tree (target: 0.05 x)", new_trees(folder / "second", MODULE + TEST), first)

    archive = archive or pack(folder / "release", folder / "first/build/gpu-sharding/bin")
    sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
    body = FETCH.format(archive=archive.resolve(), sha256=sha256) + TEST
    fetched = new_trees(folder / "fetched", body, GPU_SHARDING_HOST_CXX="false")
    show("A first build tree from the release archive (target: 2 s)", fetched, first)

    plain = configure(write_project(folder / "plain", "add_test(NAME t COMMAND true)"), 9)
    show("Baseline: a project with one add_test", plain)
    show("Configuring again", configure(folder / "first", 9), plain)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default=FIRST_RELEASE, help="the baseline of the cold build")
    parser.add_argument("--archive", type=Path, help="an archive that scripts/release has made")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.commit, arguments.archive)
