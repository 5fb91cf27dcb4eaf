"""scripts/release, and projects that fetch its archive. The stand-in sources keep it quick."""

import hashlib
import os
import platform
import shutil
import tarfile

import pytest
from harness import Project
from stand_in_sources import BUILDING, NAMES, stand_in_copy, without_settings

HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(consumer NONE)\n"
BODY = """
get_target_property(headers GpuSharding::worker INTERFACE_INCLUDE_DIRECTORIES)
file(SIZE "${headers}/gpu_sharding/worker.h" must_exist)
gpu_sharding_add_test(NAME t COMMAND true)
gpu_sharding_install(DESTINATION tests)
message(STATUS "devices: ${GPU_SHARDING_DEVICE_COUNT}")
"""
GIT = ["git", "-C", "copy", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]


def repository(folder):
    project = Project(folder, source=stand_in_copy(folder / "copy"))
    for step in ("init", "add .", "commit -m all"):
        project.run(*GIT, *step.split()).ok()
    return project


def run_release(project, output="out"):
    return project.run(project.source / "scripts/release", output, PROBE_CXX="c++")


class Release:
    def __init__(self, folder):
        self.repository = repository(folder)
        self.printed = run_release(self.repository).ok().stdout
        self.lines = self.printed[self.printed.index("include(FetchContent)") :]
        [self.archive] = (folder / "out").iterdir()

    def unpack(self, project):
        """Gives the project a copy of the archive's content, and returns that copy."""
        project.run("tar", "-xf", self.archive).ok()
        copy = project.folder / "gpu-sharding"
        get = f'add_subdirectory("{copy}" vendored)\ninclude(GpuSharding)'
        project.write("CMakeLists.txt", HEAD + get + BODY)
        return copy


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


def test_the_printed_lines_need_no_compiler_and_give_a_tree_that_installs(release, project):
    assert f"SHA-256: {hashlib.sha256(release.archive.read_bytes()).hexdigest()}" in release.printed
    project.write("CMakeLists.txt", HEAD + release.lines + BODY)
    tools = project.folder / "tools"
    tools.mkdir()
    for name in ("cmake", "ninja"):
        (tools / name).symlink_to(str(shutil.which(name)))
    result = project.cmake(PATH=tools, **without_settings(project.folder)).ok()
    assert result.stderr == "" and BUILDING not in result.stdout and "devices: 1" in result.stdout
    assert not (project.folder / ".cache").exists()
    assert project.ctest().ok().verdicts == {"t": "Passed"}

    project.run("cmake", "--install", "build", "--prefix", "installed").ok()
    shutil.rmtree(project.build)
    assert project.run("ctest", "--test-dir", "installed/tests").ok().verdicts == {"t": "Passed"}


def spoil(project, copy, fault):
    """Makes the archive's programs unfit for this machine."""
    bundle = copy / "programs" / platform.machine()
    if fault == "processor":
        bundle.rename(bundle.with_name("another"))
    elif fault == "patched":
        (copy / "src/cli/main.cpp").write_text("// Patched.")
    else:
        programs = shutil.copytree(bundle, project.folder / "newer")
        probe = programs / "gpu-sharding-probe"
        probe.write_bytes(probe.read_bytes().replace(b"GLIBC_2.", b"GLIBC_9."))
        add = copy / "packaging/add_programs.cmake"
        project.run("cmake", f"-DROOT={copy}", f"-DPROGRAMS={programs}", "-P", add).ok()


@pytest.mark.parametrize(
    "fault, reason",
    [("processor", "none for this machine"), ("patched", "have changed"), ("glibc", "GLIBC_9.")],
)
@pytest.mark.once
def test_programs_that_do_not_suit_are_built_from_the_archive(release, project, fault, reason):
    spoil(project, release.unpack(project), fault)
    stdout = project.cmake(**without_settings(project.folder)).ok().stdout
    assert reason in stdout and BUILDING in stdout and "devices: 1" in stdout


@pytest.mark.once
def test_a_probe_that_cannot_run_or_be_built_is_an_error_and_not_a_lack_of_gpus(release, project):
    spoil(project, release.unpack(project), "glibc")
    no_compiler = [f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"]
    command = [shutil.which("cmake"), "-G", "Ninja", "-S", "source", "-B", "build", *no_compiler]
    result = project.run(*command, PATH="/none", **without_settings(project.folder))
    result.failed("GLIBC_9.", "needs a C++17 compiler")
    assert "devices:" not in result.stdout


@pytest.mark.once
def test_a_cross_build_makes_only_the_targets_programs(release, project):
    release.unpack(project)
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_CXX_COMPILER=cross++"]
    stdout = project.cmake(*cross, **without_settings(project.folder)).ok().stdout
    assert stdout.count(BUILDING) == 1 and f"{BUILDING} for the target" in stdout
    assert sorted(os.listdir(project.build / "gpu-sharding/target-bin")) == list(NAMES)


@pytest.mark.once
def test_one_commit_always_gives_the_same_archive(release):
    run_release(release.repository, "again").ok()
    again = release.repository.folder / "again" / release.archive.name
    assert again.read_bytes() == release.archive.read_bytes()


@pytest.mark.once
def test_the_archive_holds_the_commit_and_the_programs(release):
    with tarfile.open(release.archive) as archive:
        top = {name.split("/")[1] for name in archive.getnames() if "/" in name}
    folders = {"cmake", "docs", "packaging", "programs", "scripts", "src"}
    assert top == {"CMakeLists.txt", "LICENSE", "README.md", *folders}


@pytest.mark.once
def test_changes_that_are_not_committed_stop_the_release(tmp_path):
    project = repository(tmp_path)
    project.write("src/new.cpp", "")
    run_release(project).failed("commit or remove your changes")


@pytest.mark.once
def test_a_program_that_is_not_static_stops_the_release(tmp_path):
    project = repository(tmp_path)
    with (project.source / "src/CMakeLists.txt").open("a") as file:
        spoiling = "cp /bin/true bin/gpu-sharding"
        file.write(f"add_custom_command(TARGET gpu-sharding POST_BUILD COMMAND {spoiling})")
    project.run(*GIT, "commit", "-am", "dynamic").ok()
    run_release(project).failed("gpu-sharding is not static")


@pytest.mark.once
def test_the_probe_does_not_search_the_library_folder_of_its_compiler(tmp_path):
    project = repository(tmp_path)
    source = project.write("src/probe.cpp", "int main() {}")
    with (project.source / "src/CMakeLists.txt").open("a") as file:
        linking = f"c++ {source} -Wl,--as-needed,-rpath,/makers/home -o bin/gpu-sharding-probe"
        file.write(f"add_custom_command(TARGET gpu-sharding-probe POST_BUILD COMMAND {linking})")
    for step in ("add .", "commit -m rpath"):
        project.run(*GIT, *step.split()).ok()
    run_release(project).ok()
    with tarfile.open(next((tmp_path / "out").iterdir())) as archive:
        probe = archive.extractfile(f"gpu-sharding/programs/{platform.machine()}/{NAMES[1]}")
        assert probe and b"/makers/home" not in probe.read()
