"""The ways to get GpuSharding, each from a project outside this checkout."""

import shutil
import subprocess

import pytest
from harness import DEV_BUILD, ROOT

CONSUMER = """
    cmake_minimum_required(VERSION 3.22)
    project(consumer NONE)
    {get}
    include(GpuSharding)
    get_target_property(headers GpuSharding::worker INTERFACE_INCLUDE_DIRECTORIES)
    file(SIZE "${{headers}}/gpu_sharding/worker.h" must_exist)
    gpu_sharding_add_matrix(g COMMAND true {{m}})
    gpu_sharding_param(g m VALUES 1..4)
    gpu_sharding_level(g L0 COUNT 2)
"""
FETCH = """include(FetchContent)
    FetchContent_Declare(GpuSharding GIT_REPOSITORY file://{repository} GIT_TAG v1)"""


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def check_consumer(project, get, *arguments, **env):
    project.write("CMakeLists.txt", CONSUMER.format(get=get))
    assert project.cmake(*arguments, **env).ok().stderr == ""
    assert list(project.ctest("-L", "L0").ok().verdicts.values()) == ["Passed"] * 2
    assert len(project.registered()) == 4
    cache = (project.build / "CMakeCache.txt").read_text()
    assert not any(word in cache for word in ("BUILD_TESTING", "\nCPACK_", "CMAKE_CXX_COMPILER"))
    project.run("cmake", "--install", "build", "--prefix", "installed").ok()
    assert not (project.folder / "installed").exists()


@pytest.mark.once
@pytest.mark.parametrize("kind", ["DEB", "TGZ", "install"])
def test_a_package_builds_nothing_at_configure_time(project, kind):
    prefix = project.folder / "un packed"
    prefix.mkdir()
    if kind == "install":
        run("cmake", "--install", DEV_BUILD, "--prefix", prefix)
    else:
        run("cpack", "--config", DEV_BUILD / "CPackConfig.cmake", "-G", kind, "-B", project.folder)
    if kind == "DEB":
        [package] = project.folder.glob("gpu-sharding_*.deb")
        assert "libc6" in run("dpkg-deb", "--field", package, "Depends")
        run("dpkg-deb", "--extract", package, prefix)
        prefix /= "usr"
    elif kind == "TGZ":
        [package] = project.folder.glob("gpu-sharding-*.tar.gz")
        run("tar", "-xf", package, "-C", prefix, "--strip-components=1")
    no_building = {"cache_dir": None, "programs_dir": None, "host_cxx": "/bin/false"}
    get = "find_package(GpuSharding 0.1 REQUIRED)"
    check_consumer(project, get, f"-DCMAKE_PREFIX_PATH={prefix}", **no_building)


@pytest.mark.parametrize(
    "get",
    [
        FETCH + "\nFetchContent_MakeAvailable(GpuSharding)",
        # As CPM does it.
        FETCH + "\nfunction(add)\nFetchContent_MakeAvailable(GpuSharding)\nendfunction()\nadd()",
        "add_subdirectory({repository} vendored)",
    ],
    ids=["FetchContent", "function", "add_subdirectory"],
)
def test_the_source_can_be_part_of_a_project(project, get):
    repository = project.folder / "repository"
    for folder in ("cmake", "src"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ("init", "add .", "commit -m all", "tag v1"):
        run(*git, *step.split(), cwd=repository)
    check_consumer(project, get.format(repository=repository), programs_dir=None)


def test_no_policy_of_ours_reaches_the_project(project):
    project.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.16)
        project(consumer NONE)
        add_subdirectory({ROOT} vendored)
        include(GpuSharding)
        gpu_sharding_add_test(NAME t COMMAND true)
        gpu_sharding_install(DESTINATION t)
        cmake_policy(GET CMP0126 policy)
        message(STATUS "policy [${{policy}}]")
        """,
    )
    assert "policy []" in project.cmake().ok().stdout
    project.ctest("-L", "L0").ok()
