"""GPU_SHARDING_REUSE: what makes a case run again, and that merge still proves the whole plan."""

import json
import shutil

import pytest
from harness import A100, DATA, H100, nvidia, require
from test_batch_records import kill_once, verdicts
from test_gtests import declare as declare_gtests
from test_gtests import started
from test_workers import declare as declare_worker

pytestmark = pytest.mark.once

# It logs its last argument, and fails, skips or crashes if FAIL, SKIP or CRASH is that.
PROGRAM = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    int helper(void);
    static int is(const char* name, const char* text) {
      return getenv(name) != NULL && strcmp(getenv(name), text) == 0;
    }
    int main(int argc, char** argv) {
      const char* own = argv[argc - 1];
      FILE* log = fopen(getenv("RUN_LOG"), "a");
      fprintf(log, "%s\\n", own);
      fclose(log);
      if (is("CRASH", own)) abort();
      return is("FAIL", own) ? 1 : is("SKIP", own) ? 77 : helper() < CONSTANT;
    }
"""
TARGETS = """
    add_library(helper SHARED helper.c)
    foreach(name one two)
      add_executable(${name} main.c)
      target_link_libraries(${name} helper)
      target_compile_definitions(${name} PRIVATE CONSTANT=1${${name}_digit})
    endforeach()
"""
MATRICES = """
    gpu_sharding_add_matrix(a COMMAND one a{i})
    gpu_sharding_param(a i VALUES 1..3)
    gpu_sharding_add_matrix(b COMMAND two b{i})
    gpu_sharding_param(b i VALUES 1..3)
"""
ALL = ["a1", "a2", "a3", "b1", "b2", "b3"]


def build(project, body=MATRICES, *arguments):
    project.env["RUN_LOG"] = project.folder / "ran"
    if not project.build.exists():
        project.write("main.c", PROGRAM)
        project.write("helper.c", "int helper(void) { return 1000; }")
    project.declare(TARGETS + body, "C").cmake(*arguments).ok()
    project.make()
    return project


def ran(project):
    """The cases that have run since the last call."""
    log = project.folder / "ran"
    names = sorted(log.read_text().split()) if log.exists() else []
    log.unlink(missing_ok=True)
    return names


def keep(project, name="earlier"):
    """Sets the results aside, to be reused from now on."""
    ran(project)
    project.env["GPU_SHARDING_REUSE"] = shutil.move(project.results, project.folder / name)


def first_run(project, body=MATRICES, **env):
    build(project, body).ctest(**env)
    keep(project)


def why(project, case, **env):
    return json.loads(project.tool("explain", case, "--json", **env).ok().stdout)["reuse"]


@pytest.mark.sanitize
def test_a_run_in_which_all_is_reused_is_green_and_a_third_reuses_from_it(project):
    first_run(project)
    for name in ("second", "third"):
        assert "reusing all 6 cases" in project.ctest("-L", "L0", "--no-tests=error").ok().text
        assert ran(project) == []
        assert "Reused: all 6 cases" in project.merge().ok().stdout
        assert {(c["verdict"], c["reused"]) for c in project.merged()["cases"]} == {
            ("passed", True)
        }
        keep(project, name)
    assert {(t.disabled, *t.labels) for t in project.registered().values()} == {
        (True, "skip_reused")
    }
    project.ctest("-R", "^a/i=2$", "--no-tests=error").ok()
    assert [case["name"] for case in project.merged()["cases"]] == ["a/i=2"]
    project.ctest("-R", "nothing").failed("no test that can run matches")


def test_a_changed_constant_runs_only_that_program_again(project):
    first_run(project)
    build(project, MATRICES, "-Dtwo_digit=1")
    assert "its program" in why(project, "b/i=1")
    assert why(project, "a/i=1").startswith("yes")
    assert "not reusing b/i=1 and 2 more, because this has changed" in project.ctest().ok().text
    assert ran(project) == ["b1", "b2", "b3"]
    assert [case["reused"] for case in project.merged()["cases"]] == [True] * 3 + [False] * 3
    project.merge().ok()


def test_a_changed_or_another_shared_library_runs_the_cases_again(project):
    first_run(project, "set(CMAKE_EXE_LINKER_FLAGS -Wl,--enable-new-dtags)" + MATRICES)
    other = project.folder / "other"
    other.mkdir()
    source = project.write("other.c", "int helper(void) { return 1001; }")
    project.run("cc", "-shared", "-o", other / "libhelper.so", source).ok()
    project.ctest(LD_LIBRARY_PATH=f"{other}:{project.env['LD_LIBRARY_PATH']}").ok()
    assert ran(project) == ALL
    project.ctest().ok()
    assert ran(project) == []
    project.write("helper.c", "int helper(void) { return 0; }")
    project.make()
    project.ctest().failed()
    assert ran(project) == ALL


def test_what_a_declaration_or_a_file_changes_runs_again(project):
    tests = {
        "argument": ("COMMAND one @", "its arguments"),
        "named": ("COMMAND one ${CMAKE_SOURCE_DIR}/data/value", "a file that it names"),
        "option": ("COMMAND one --in=x,../source/data/value", "a file that it names"),
        "folder": ("COMMAND one ${CMAKE_SOURCE_DIR}/data", "a file that it names"),
        "pointed": ("ENVIRONMENT X=${CMAKE_SOURCE_DIR}/data/value COMMAND one", "a file"),
        "input": ("INPUTS data/value COMMAND one", "its INPUTS"),
        "inputs": ("INPUTS data COMMAND one", "its INPUTS"),
        "script": ("INPUTS data COMMAND env $<TARGET_FILE:one>", "its INPUTS"),
        "variable": ("ENVIRONMENT X=@ COMMAND one", "its environment"),
        "modified": ("PROPERTIES ENVIRONMENT_MODIFICATION X=set:@ COMMAND one", "its environment"),
        "pattern": ("FAIL_MATCH x@ COMMAND one", "its options"),
        "limit": ("TIMEOUT 6@ COMMAND one", "its options"),
        "same": ("LABELS x@ COST @ COMMAND one", "yes"),
    }
    body = "".join(f"gpu_sharding_add_test(NAME {n} {t} {n})\n" for n, (t, _) in tests.items())
    project.write("data/value", "1")
    first_run(project, body.replace("@", "1"))
    project.ctest().ok()
    assert ran(project) == []
    project.write("data/value", "2")
    build(project, body.replace("@", "2"))
    assert [name for name, (_, reason) in tests.items() if reason not in why(project, name)] == []
    project.ctest().ok()
    assert ran(project) == sorted(set(tests) - {"same"})


def test_another_wrapper_device_or_driver_runs_the_cases_again(project):
    wrapper = project.write("wrap", '#!/bin/sh\nexec "$@"\n')
    wrapper.chmod(0o755)
    project.env["GPU_SHARDING_WRAPPER"] = wrapper
    project.env["FAKE_NVIDIA"] = nvidia({**H100, "cuda": 12040, "driver": "550.54"})
    first_run(project)
    for reason, change in (
        ("yes", {}),
        ("the wrapper", {"wrapper": f"{wrapper} env"}),
        ("the wrapper", {"wrapper": None}),
        ("the device", {"FAKE_NVIDIA": nvidia({**A100, "cuda": 12040, "driver": "550.54"})}),
        ("the driver", {"FAKE_NVIDIA": nvidia({**H100, "cuda": 12080, "driver": "550.54"})}),
        ("the driver", {"FAKE_NVIDIA": nvidia({**H100, "cuda": 12040, "driver": "550.90"})}),
    ):
        assert reason in why(project, "a/i=1", **change)
        project.ctest(**change).ok()
        assert ran(project) == (ALL if change else [])
    project.write("wrap", '#!/bin/sh\nexec env "$@"\n')
    assert "the wrapper" in why(project, "a/i=1")


def test_failed_skipped_and_flaky_cases_run_again(project):
    build(project).ctest(FAIL="a1", SKIP="a2", CRASH="a3").failed()
    project.ctest("--rerun-failed", FAIL="a1").failed()
    keep(project)
    assert "failed" in why(project, "a/i=3")
    project.ctest().ok()
    assert ran(project) == ["a1", "a2", "a3"]


def test_a_reused_pass_does_not_mend_a_failure_of_the_same_run(project):
    first_run(project)
    project.ctest(reuse=None, run="r", FAIL="a1").failed()
    project.ctest(run="r", rerun="ON")
    project.merge().failed("a/i=1")


def test_cases_in_doubt_always_run_and_explain_says_why(project):
    tests = {
        "foreign": ("COMMAND env $<TARGET_FILE:one>", "no target of the project"),
        "imported": ("COMMAND shell -c [[exec ./one $0]]", "no target of the project"),
        "lost": ("INPUTS nowhere COMMAND one", "does not exist"),
        "set_up": ("PROPERTIES FIXTURES_SETUP f COMMAND one", "sets up"),
        "user": ("PROPERTIES FIXTURES_REQUIRED f COMMAND one", "needs a fixture"),
        "before": ("COMMAND one", "DEPENDS"),
        "after": ("PROPERTIES DEPENDS before COMMAND one", "DEPENDS"),
        "awaited": ("COMMAND one", "DEPENDS"),
        "whole": ("COMMAND one ${CMAKE_BINARY_DIR}", "holds the whole build"),
        "device": ("COMMAND one /dev/urandom", "a pipe or a device"),
        "writer": ("COMMAND one $ENV{RUN_LOG}", "changes a file that it names"),
    }
    body = "add_executable(shell IMPORTED)\n"
    body += "set_target_properties(shell PROPERTIES IMPORTED_LOCATION /bin/sh)\n"
    body += "".join(f"gpu_sharding_add_test(NAME {n} {t} {n})\n" for n, (t, _) in tests.items())
    body += (
        "add_test(NAME plain COMMAND true)\nset_tests_properties(plain PROPERTIES DEPENDS awaited)"
    )
    first_run(project, body)
    assert [name for name, (_, reason) in tests.items() if reason not in why(project, name)] == []
    project.ctest().ok()
    assert ran(project) == sorted(tests)


def test_a_pass_is_stale_if_its_program_is_replaced_during_the_run(project):
    build(project, MATRICES + "add_test(NAME z COMMAND sh -c [[cp one old; echo >>one]])")
    project.ctest()
    keep(project)
    shutil.copy(project.build / "old", project.build / "one")
    assert "replaced" in why(project, "a/i=1")


@pytest.mark.sanitize
def test_missing_or_damaged_results_are_an_error_and_an_empty_folder_is_not(project):
    build(project).ctest(reuse="nowhere").failed("nowhere does not exist", "an empty folder")
    (project.folder / "empty").mkdir()
    assert "reusing 0 of 6 cases" in project.ctest(reuse="empty").ok().text
    keep(project)
    *_, journal = sorted((project.folder / "earlier").iterdir())
    text = journal.read_text()
    for damaged in (text[:-20], text.replace('"passed"', '"failed"', 1), "", "\0" * 100):
        journal.write_text(damaged)
        project.ctest().failed("GPU_SHARDING_REUSE: damaged results", journal.name)
    assert ran(project) == []


def test_results_of_the_first_release_are_read_and_reuse_nothing(project):
    build(project).ctest(reuse=next((DATA / "formats").glob("**/*.jsonl"))).ok()
    assert ran(project) == ALL


@pytest.mark.parametrize("in_place", [False, True])
def test_shards_balance_on_what_is_left_and_merge_proves_the_whole_plan(project, in_place):
    matrices = MATRICES.replace("1..3", "1..12")
    build(project, matrices)
    for shard in ("1/4", "2/4", "3/4", "4/4"):
        project.ctest(shard=shard).ok()
    keep(project)
    if in_place:
        project.env["GPU_SHARDING_RESULTS"] = project.results = project.folder / "earlier"
    build(project, matrices, "-Dtwo_digit=1")
    for shard in ("1/4", "2/4", "3/4"):
        project.ctest(shard=shard).ok()
        assert len(ran(project)) == 3
    project.merge().failed("shard 4/4 is missing")
    project.ctest(shard="4/4").ok()
    assert "12 of 24 cases" in project.merge().ok().stdout


def test_shards_that_reuse_different_cases_do_not_merge(project):
    first_run(project)
    build(project, MATRICES, "-Dtwo_digit=1")
    project.ctest(shard="1/2", run="r").ok()
    project.ctest(shard="2/2", run="r", reuse=None).ok()
    project.merge().failed("the reused cases")


def test_adopted_tests_and_variants_are_reused_also_in_a_moved_installed_tree(project):
    project.write("data/value", "1")
    body = """
        add_test(NAME plain COMMAND one plain)
        add_test(NAME other COMMAND two other)
        set_tests_properties(plain PROPERTIES ENVIRONMENT X=${CMAKE_BINARY_DIR}/absent)
        gpu_sharding_adopt(all)
        gpu_sharding_set(all WHEN "name == 'other'" INPUTS data)
        gpu_sharding_add_matrix(v COMMAND {variant} v{constant})
        gpu_sharding_param(v constant VALUES 1 2)
        gpu_sharding_variants(v PARAMS constant SOURCES main.c LINK_LIBRARIES helper)
        gpu_sharding_install(DESTINATION tests)
    """
    build(project, body).make("--target", "gpu_sharding_build_L2")
    project.ctest().ok()
    keep(project)
    project.ctest().ok()
    assert ran(project) == []
    project.run("cmake", "--install", project.build, "--prefix", "here").ok()
    project.run("ctest", "--test-dir", "here/tests", reuse=None, results="installed").ok()
    assert ran(project) == ["other", "plain", "v1", "v2"]
    shutil.move(project.folder / "here", project.folder / "there")
    shutil.rmtree(project.source)
    shutil.rmtree(project.build)
    project.run("ctest", "--test-dir", "there/tests", reuse="installed").ok()
    assert ran(project) == []
    (project.folder / "there/tests/gpu-sharding/source/data/value").write_text("2")
    project.run("ctest", "--test-dir", "there/tests", reuse="installed").ok()
    assert ran(project) == ["other"]


@pytest.mark.sanitize
def test_a_batch_is_reused_case_by_case_from_the_processes_that_ended_well(project):
    declare_gtests(project, "pass fail pass pass", "BATCH 9")
    project.ctest().failed()
    keep(project)
    (project.folder / "log").unlink()
    assert "its process did not end well" in why(project, "unit/A.0")
    project.ctest().failed()
    assert [name for _, name in started(project)] == ["A.0", "A.1"]


@pytest.mark.parametrize(
    "last, end, answer",
    [
        ("fail", "", "yes"),
        ("pass", "return:3", "no"),
        ("fail", "return:3", "no"),
        ("crash", "", "no"),
        ("hang", "", "no"),
    ],
)
def test_a_workers_cases_are_reused_only_if_it_has_ended_well(project, last, end, answer):
    declare_worker(project, f"pass {last}", "BATCH 9 INPUTS CMakeLists.txt")
    if last == "hang":
        kill_once(project, lambda: verdicts(project))
    else:
        project.ctest(FAKE_END=end).failed()
    keep(project)
    assert why(project, "m/i=0/what=pass").startswith(answer)


def test_a_program_that_a_case_only_names_counts_with_its_libraries(project):
    tests = {
        "shell": "INPUTS main.c COMMAND sh -c [[./one shell]]",
        "relative": "INPUTS main.c COMMAND env ./one",
        "input": "INPUTS ${CMAKE_BINARY_DIR}/one COMMAND sh ../source/start",
        "searched": "INPUTS main.c ENVIRONMENT PATH=${CMAKE_BINARY_DIR}:/bin COMMAND env one",
    }
    project.write("start", './one "$1"')
    first_run(
        project, "".join(f"gpu_sharding_add_test(NAME {n} {t} {n})\n" for n, t in tests.items())
    )
    project.ctest().ok()
    assert ran(project) == []
    project.write("helper.c", "int helper(void) { return 1001; }")
    project.make("--target", "helper")
    project.ctest().ok()
    assert ran(project) == sorted(tests)


def test_a_file_counts_however_a_shells_command_spells_it(project):
    words = {
        "quoted": "cat '../source/a b/x'",
        "escaped": "cat ../source/a\\ b/x",
        "marked": "cat ../source/k=v@2/x;",
        "wild": "cat ../source/k=v@2/*",
        "swapped": "cmp ../source/p ../source/q",
    }
    files = {"a b/x": "12", "k=v@2/x": "12", "p": "12", "q": "21"}
    for name, contents in files.items():
        project.write(name, contents[0])
    first_run(
        project,
        "".join(f"gpu_sharding_add_test(NAME {n} COMMAND one [[{w}]])\n" for n, w in words.items()),
    )
    assert all(why(project, name).startswith("yes") for name in words)
    for name, contents in files.items():
        project.write(name, contents[1])
    assert [name for name in words if "a file that it names" not in why(project, name)] == []


def test_symbols_count_only_where_a_program_is_an_argument(project):
    first_run(project, MATRICES + "gpu_sharding_add_test(NAME nm COMMAND two $<TARGET_FILE:one>)")
    project.run("objcopy", "--redefine-sym", "is=si", project.build / "one").ok()
    assert "a file that it names" in why(project, "nm")


def test_a_hunt_for_flaky_cases_reuses_nothing(project):
    first_run(project)
    project.ctest("--repeat", "until-pass:2").ok()
    assert ran(project) == []
    project.ctest("--repeat", "until-fail:2").ok()
    assert ran(project) == sorted(ALL * 2)


def test_a_dashboard_script_reuses_only_what_it_selects(project):
    first_run(project)
    project.dashboard("^a/").ok()
    assert ran(project) == []
    assert "Reused: all 3 cases" in project.merge().ok().stdout
    project.dashboard("nothing").failed()


@pytest.mark.slow
def test_rebuilding_the_same_source_with_nvcc_changes_no_key(project):
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    require(nvcc, "nvcc")
    source = "__global__ void scale(float* x) { *x *= 2.5f; }\nint main() { return 0; }\n"
    project.write("main.cu", source)
    # CMake would take seconds to get to know nvcc, so it only names the target.
    project.write("empty.c", "")
    body = "add_executable(kernel empty.c)\ngpu_sharding_add_test(NAME k COMMAND kernel)"
    project.declare(body, "C").cmake().ok()

    def compile_with(*flags):
        program = project.build / "kernel"
        project.run(nvcc, *flags, "-arch=sm_90", "-o", program, project.source / "main.cu").ok()
        return program.read_bytes()

    first = compile_with("-g")
    project.ctest().ok()
    keep(project)
    assert compile_with("-g") != first
    assert why(project, "k").startswith("yes")
    project.write("main.cu", source.replace("2.5f", "3.5f"))
    compile_with("-g")
    assert "its program" in why(project, "k")
