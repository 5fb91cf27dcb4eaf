"""A machine builds the two programs once, and its build trees share them."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ROOT, Project
from stand_in_sources import BUILDING, script, stand_in_copy, without_settings

BODY = "gpu_sharding_add_test(NAME t COMMAND true)"
KEPT = "the programs are kept in this build tree"
# Without this capability, root obeys the permissions of files as other users do.
AS_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
NO_LOCKS = """
    #include <dlfcn.h>
    #include <errno.h>
    static int forward(int file, int command, void* argument) {
      if (command == 6 || command == 7) return errno = ENOLCK, -1;  // F_SETLK and F_SETLKW
      return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
    }
    extern "C" int fcntl(int f, int c, void* a) { return forward(f, c, a); }
    extern "C" int fcntl64(int f, int c, void* a) { return forward(f, c, a); }
"""


class Machine:
    """A user's home folder, and a project that uses the stand-in sources."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "my home"
        self.home.mkdir()
        self.cache = self.home / ".cache/gpu-sharding"
        self.copy = stand_in_copy(folder / "copy")
        head = f'set(CMAKE_MODULE_PATH "{self.copy}/cmake")\ninclude(GpuSharding)\n'
        self.project = Project(folder).declare(head + BODY, include=False)

    def configure(self, tree, *launcher, **env):
        project = Project(self.folder, build=tree)
        command = [*launcher, "cmake", "-G", "Ninja", "-S", project.source, "-B", project.build]
        return project.run(*command, **{**without_settings(self.home), **env})

    def builds(self, tree, *launcher, **env):
        """Whether configuring this build tree builds the programs. Its test must pass anyhow."""
        result = self.configure(tree, *launcher, **env).ok()
        assert result.stderr == ""
        assert Project(self.folder, build=tree).ctest().ok().verdicts == {"t": "Passed"}
        return BUILDING in result.stdout

    def entry(self):
        [entry] = self.cache.glob("*.zip")
        return entry


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.once
def test_concurrent_configures_build_once_untouched_by_the_projects_toolchain(machine, tmp_path):
    # The stand-in compiles a program too, which any of these settings would break.
    build = machine.copy / "src/CMakeLists.txt"
    build.write_text(build.read_text() + "enable_language(CXX)\nadd_executable(t cli/main.cpp)\n")
    (machine.copy / "src/cli/main.cpp").write_text("int main() {}\n")
    toolchain = tmp_path / "toolchain.cmake"
    toolchain.write_text("set(CMAKE_SYSTEM_NAME Generic)\nset(CMAKE_CXX_COMPILER /bin/false)")
    env = {
        **without_settings(tmp_path),
        "CXX": "/bin/false",
        "CXXFLAGS": "--no-such-flag",
        "LDFLAGS": "--no-such-flag",
        "CMAKE_TOOLCHAIN_FILE": toolchain,
    }
    projects = [Project(tmp_path, build=f"build{i}") for i in range(3)]
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda p: p.cmake("-G", "Unix Makefiles", **env).ok(), projects))
    [builder] = [output for output in outputs if BUILDING in output.stdout]
    assert "%] Building" in builder.stdout and builder.stderr == ""
    assert all(p.ctest().ok().verdicts == {"t": "Passed"} for p in projects)
    assert BUILDING not in projects[0].cmake(**env).ok().stdout


@pytest.mark.once
@pytest.mark.parametrize(
    "variables, cache",
    [
        ({}, "my home/.cache/gpu-sharding"),
        ({"XDG_CACHE_HOME": "relative"}, "my home/.cache/gpu-sharding"),
        ({"XDG_CACHE_HOME": "{}/xdg"}, "xdg/gpu-sharding"),
        ({"XDG_CACHE_HOME": "{}/xdg", "cache_dir": "{}/chosen"}, "chosen"),
        ({"cache_dir": "../beside"}, "beside"),
    ],
)
def test_a_second_build_tree_builds_nothing(machine, variables, cache):
    env = {name: value.format(machine.folder) for name, value in variables.items()}
    assert machine.builds("first", **env)
    assert not machine.builds("second", **env)
    [entry] = machine.folder.rglob("*.zip")
    assert entry.parent == machine.folder / cache


@pytest.mark.parametrize("fault", ["no home", "missing home", "read-only", "a file", "no locks"])
def test_the_build_tree_keeps_the_programs_if_the_cache_cannot(machine, fault):
    env = {"no home": {"HOME": None}, "missing home": {"HOME": machine.home / "x"}}.get(fault, {})
    if fault == "read-only":
        machine.home.chmod(0o555)
    elif fault == "a file":
        (machine.home / ".cache").touch()
    elif fault == "no locks":
        source = machine.project.write("no_locks.cpp", NO_LOCKS)
        env["LD_PRELOAD"] = source.with_suffix(".so")
        machine.project.run("c++", "-shared", "-fPIC", source, "-o", env["LD_PRELOAD"]).ok()
    result = machine.configure("tree", *AS_USER, **env).ok()
    assert KEPT in result.stdout and result.stderr == ""
    assert not machine.builds("tree", *AS_USER, **env)
    assert not list(machine.home.rglob("*.zip"))


@pytest.mark.once
def test_a_chosen_cache_that_cannot_be_written_gets_a_warning(machine):
    stderr = machine.configure("tree", cache_dir=machine.copy / "LICENSE").ok().stderr
    assert "GPU_SHARDING_CACHE_DIR=" in stderr and KEPT in stderr


@pytest.mark.once
def test_a_read_only_cache_that_has_the_programs_is_used(machine):
    assert machine.builds("first")
    machine.project.run("chmod", "-R", "a-w", machine.home).ok()
    assert not machine.builds("second", *AS_USER)


@pytest.mark.parametrize(
    "damage",
    [
        'truncate -s 0 "$0"',
        'truncate -s 900000 "$0"',
        'printf damage | dd of="$0" bs=1 seek=500000 conv=notrunc',
        'rm "$0" && mkdir "$0"',
    ],
)
def test_a_damaged_cache_is_mended(machine, damage):
    assert machine.builds("first")
    machine.project.run("sh", "-c", damage, machine.entry()).ok()
    assert machine.builds("second")
    assert not machine.builds("third")


@pytest.mark.once
def test_a_build_tree_needs_the_cache_only_to_mend_its_own_programs(machine):
    assert machine.builds("tree")
    (machine.folder / "tree/gpu-sharding/bin/gpu-sharding").write_text("")
    assert not machine.builds("tree")
    shutil.rmtree(machine.cache)
    assert not machine.builds("tree")


def test_paths_need_not_be_ascii_in_the_c_locale(machine):
    env = {"LC_ALL": "C", "cache_dir": machine.folder / "größe"}
    assert machine.builds("première", **env)
    assert not machine.builds("deuxième", **env)


@pytest.mark.once
def test_a_build_tree_keeps_its_programs_whatever_the_cache_and_their_permissions(machine):
    assert machine.builds("tree", cache_dir=machine.folder / "chosen")
    (machine.folder / "tree/gpu-sharding/bin/gpu-sharding").chmod(0o644)
    assert not machine.builds("tree")


@pytest.mark.once
def test_changed_sources_are_built_again_but_not_for_an_editors_files(machine):
    assert machine.builds("tree")
    for name in (".DS_Store", "cli/.main.cpp.swp", "cli/main.cpp~"):
        (machine.copy / "src" / name).touch()
    assert not machine.builds("tree")
    (machine.copy / "src/cli/main.cpp").write_text("// Changed.")
    assert machine.builds("tree")


@pytest.mark.once
def test_an_edit_during_the_build_does_not_reach_the_cache(machine):
    main = machine.copy / "src/cli/main.cpp"
    with (machine.copy / "src/CMakeLists.txt").open("a") as file:
        file.write(f"""
            file(WRITE "{main}" "An edit that is made while the programs are being built.")
            file(SIZE "${{CMAKE_SOURCE_DIR}}/cli/main.cpp" size)
            add_custom_target(compile ALL echo "compiled ${{size}} bytes")
        """)
    assert "compiled 0 bytes" in machine.configure("tree").ok().stdout


@pytest.mark.once
def test_the_cmake_folder_may_be_a_link(machine):
    (machine.copy / "cmake").rename(machine.folder / "elsewhere")
    (machine.copy / "cmake").symlink_to(machine.folder / "elsewhere")
    assert machine.builds("tree")


@pytest.mark.once
def test_each_chosen_compiler_gets_its_own_programs(machine):
    compiler = script(machine.folder / "compiler", "echo 12.1.0")
    assert machine.builds("tree")
    assert machine.builds("tree", host_cxx=compiler)
    assert not machine.builds("tree")
    assert not machine.builds("other", host_cxx=compiler)
    script(compiler, "echo 13.1.0")
    assert machine.builds("other", host_cxx=compiler)


@pytest.mark.parametrize("difference", ["C library", "processor"])
@pytest.mark.once
def test_unlike_machines_with_one_home_have_their_own_programs(machine, difference):
    if difference == "C library":
        stand_in = script(machine.folder / "tools/getconf", "echo glibc 2.17")
        other = ["env", f"PATH={stand_in.parent}:{os.environ['PATH']}"]
    else:
        other = ["linux32"]
    assert machine.builds("here")
    assert machine.builds("there", *other)
    assert not machine.builds("here again")
    assert not machine.builds("there again", *other)


@pytest.mark.once
def test_programs_that_do_not_run_are_an_error_and_are_not_shared(machine):
    build = machine.copy / "src/CMakeLists.txt"
    spoil = "cp /bin/false bin/gpu-sharding-probe"
    with build.open("a") as file:
        file.write(f"add_custom_command(TARGET gpu-sharding-probe POST_BUILD COMMAND {spoil})")
    machine.configure("tree").failed("gpu-sharding-probe does not run on this machine")
    assert not list(machine.home.rglob("*.zip"))


def test_a_compiler_that_does_not_work_is_named(project):
    env = without_settings(project.folder)
    result = project.declare(BODY).cmake(host_cxx="/bin/false", **env)
    result.failed("could not build its programs", "/bin/false")


@pytest.mark.once
def test_a_compiler_that_is_too_old_is_told_which_would_do(project):
    old = project.write("old/charconv", "namespace std { void to_chars(char*, char*, int); }")
    compiler = script(project.folder / "old++", f'exec c++ -I"{old.parent}" "$@"')
    result = project.declare(BODY).cmake(host_cxx=compiler, **without_settings(project.folder))
    result.failed("no std::to_chars for double", "at least GCC 11", "GPU_SHARDING_HOST_CXX")


def fetch_headers(project, *arguments, hashed="lib.tgz"):
    """Configures a project that needs version 1.9 of a library, of which it can download 2.0."""
    project.write("lib-2.0/include/lib/lib.h", "// version 2.0")
    project.run("tar", "-C", "source", "-czf", "source/lib.tgz", "lib-2.0").ok()
    body = f"""
        include("{ROOT}/src/fetch_headers.cmake")
        file(SHA256 "${{CMAKE_SOURCE_DIR}}/{hashed}" hash)
        gpu_sharding_fetch_headers(lib::lib HEADER lib/lib.h OLDEST 1.9 PACKAGES liblib-dev
            URL "file://${{CMAKE_SOURCE_DIR}}/lib.tgz" SHA256 ${{hash}} FOLDER lib-2.0/include)
    """
    return project.declare(body, include=False).cmake(*arguments)


@pytest.mark.parametrize("installed, used", [("1.10", "1.10"), ("1.8", "2.0"), (None, "2.0")])
def test_a_library_is_downloaded_unless_a_recent_one_is_installed(project, installed, used):
    project.write("prefix/include/unrelated.h", "")
    if installed:
        project.write("prefix/include/lib/lib.h", f"// version {installed}")
    only_the_target = ["-DCMAKE_FIND_ROOT_PATH=/none", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    fetch_headers(project, f"-DCMAKE_PREFIX_PATH={project.source}/prefix", *only_the_target).ok()
    [header] = (project.build / "headers").rglob("*.h")
    assert header.read_text() == f"// version {used}"


def test_a_download_with_another_hash_is_not_unpacked(project):
    fetch_headers(project, hashed="CMakeLists.txt").failed("Install the package liblib-dev")
    assert not list(project.build.rglob("lib.h"))
