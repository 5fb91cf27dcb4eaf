"""A copy of GpuSharding whose build takes a moment, because it only copies the dev programs."""

import shutil

from harness import DEV_BUILD, ROOT

BUILDING = "building its two programs"
NAMES = ("gpu-sharding", "gpu-sharding-probe")
BUILD = f"""
cmake_minimum_required(VERSION 3.22)
project(StandIn NONE)
set(bin "${{CMAKE_BINARY_DIR}}/bin")
file(MAKE_DIRECTORY "${{bin}}")
foreach(name {" ".join(NAMES)})
  add_custom_target(${{name}} ALL cp "{DEV_BUILD}/bin/${{name}}" "${{bin}}" VERBATIM)
endforeach()
"""


def stand_in_copy(folder):
    for name in ("cmake", "docs", "packaging", "scripts"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("CMakeLists.txt", "LICENSE", "README.md"):
        shutil.copy(ROOT / name, folder)
    (folder / "src/cli").mkdir(parents=True)
    (folder / "src/cli/main.cpp").touch()
    (folder / "src/CMakeLists.txt").write_text(BUILD)
    return folder


def without_settings(home):
    """The environment of a user with this home folder, who has set nothing."""
    return {"cache_dir": None, "programs_dir": None, "XDG_CACHE_HOME": None, "HOME": home}


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
