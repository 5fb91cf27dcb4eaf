import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness import DEV_BUILD, example

pytestmark = pytest.mark.sanitize

CANNOT_LIST = "gpu_sharding/cannot_list/unit"
BATCHES = ["BATCH 1", "BATCH 9"]


def declare(project, cases, options="", rules=""):
    """`cases` are lines for tests/fakes/gtests.cpp, or a text of actions for cases A.0, A.1, ..."""
    if isinstance(cases, str):
        cases = [f"A|{i}|{action}" for i, action in enumerate(cases.split())]
    project.env["FAKE_GTESTS"] = project.write("cases", "\n".join(cases))
    project.env["FAKE_LOG"] = project.folder / "log"
    shutil.copy(DEV_BUILD / "fakes/gtests", project.source / "gtests")
    return project.configure(f"""
        add_executable(program IMPORTED)
        set_target_properties(program PROPERTIES IMPORTED_LOCATION "${{CMAKE_SOURCE_DIR}}/gtests")
        gpu_sharding_add_gtests(unit TARGET program {options})
        {rules}
    """)


def case_verdicts(result):
    """From a run with -V: the verdict of each case, in a batch or not."""
    alone = {name: v.lower() for name, v in result.verdicts.items() if "_more-" not in name}
    batched = re.findall(r"^\d+: (passed|failed|skipped) (\S+)", result.stdout, re.M)
    return alone | {name: verdict for verdict, name in batched}


def letters(result):
    return "".join(verdict[0] for _, verdict in sorted(case_verdicts(result).items()))


def started(project):
    """The process and the name of each case that started."""
    lines = (project.folder / "log").read_text().splitlines()
    return [line.split(" ", 1) for line in lines if not line.startswith("FAKE_")]


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize("silent", [None, 1])
@pytest.mark.parametrize(
    "actions, expected",
    [
        ("pass print pass", "ppp"),
        ("skip fail", "sf"),
        ("skip skip", "ss"),
        ("pass crash pass fail pass", "pfpfp"),
        ("pass ruin pass skip ruin pass", "pfpsfp"),
        ("pass exit pass", "pfp"),
        ("pass exit77 pass", "psp"),
        ("pass hang pass", "pfp"),
    ],
)
@pytest.mark.once
def test_each_case_has_its_own_verdict(project, batch, silent, actions, expected):
    declare(project, actions, f"{batch} TIMEOUT {1.5 if 'hang' in actions else 60}")
    result = project.ctest("-V", FAKE_SILENT=silent)
    assert letters(result) == expected
    assert (result.code != 0) == ("f" in expected or "p" not in expected)
    assert ("Skipped" in result.verdicts.values()) or expected != "ss"


@pytest.mark.parametrize("silent", [None, 1])
def test_no_case_is_skipped_because_something_else_has_failed(project, silent):
    declare(project, ["A|a|pass", "BadSuite|b|pass", "C|c|pass", "C|d|skip"], "BATCH 9")
    assert letters(project.ctest("-V", FAKE_SILENT=silent).failed())[2:] == "ps"


def test_a_batch_is_one_process_until_a_failure_and_names_its_failures(project):
    declare(project, "pass fail pass pass pass", "BATCH 3")
    result = project.ctest("-V").failed(
        "To run it alone: ctest -R '^unit/A.1$'", "--gtest_filter=A.1"
    )
    assert sorted(Counter(pid for pid, _ in started(project)).values()) == [1, 2, 2]
    assert re.search(r"passed unit/A.0 \([\d.]+ s\)", result.stdout)
    assert project.ctest("-R", "^unit/A.1$").failed().verdicts == {"unit/A.1": "Failed"}


@pytest.mark.once
def test_the_time_limit_is_for_each_case(project):
    declare(project, "slow slow slow slow", "BATCH 9 TIMEOUT 3")
    assert letters(project.ctest("-V").ok()) == "pppp"


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.once
def test_names_that_mean_something_in_a_filter_still_run(project, batch):
    cases = [
        "Csr/<std::complex<double>, long>|Fails|fail",
        "A-b|c-d|fail",
        "A*|c|pass",
        "Axy|c|fail",
    ]
    declare(project, cases, batch)
    verdicts = case_verdicts(project.ctest("-V").failed())
    assert (
        verdicts["unit/Csr/_std::complex_double_,_long_.Fails"]
        == verdicts["unit/A-b.c-d"]
        == "failed"
    )
    assert verdicts["unit/A_.c"] == "passed"


@pytest.mark.once
def test_five_thousand_long_names_fit_in_a_batch(project):
    declare(
        project,
        [f"Suite{'x' * 100}|Case{i}{'y' * 100}|pass" for i in range(5001)],
        "BATCH 5000",
        "gpu_sharding_invalid(unit WHEN \"matches(name, '^Case0y')\")",
    )
    assert len(project.ctest().ok().verdicts) == 1
    assert len(started(project)) == 5000 and len({pid for pid, _ in started(project)}) == 1


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize(
    "env",
    [{"FAKE_SET_UP": action} for action in ("fail", "skip", "crash", "exit")]
    + [{"FAKE_TEAR_DOWN": action} for action in ("fail", "crash", "exit")]
    + [{"FAKE_RUN": "exit"}, {"FAKE_RUN": "forget"}],
    ids=str,
)
@pytest.mark.once
def test_what_goes_wrong_outside_a_case_does_not_pass(project, batch, env):
    declare(project, "pass pass", batch)
    result = project.ctest(**env)
    assert CANNOT_LIST not in result.verdicts
    assert "Passed" not in result.verdicts.values() and len(result.verdicts) in (1, 2)
    assert result.code != 0 or env == {"FAKE_SET_UP": "skip"}


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.once
def test_a_suite_whose_set_up_fails_fails_its_cases(project, batch):
    declare(project, ["BadSuite|a|pass", "Good|b|pass"], batch)
    assert letters(project.ctest("-V").failed()) == "fp"


def test_inherited_variables_cannot_make_a_case_run_nothing(project):
    declare(project, "fail pass")
    env = {"GTEST_TOTAL_SHARDS": 9, "GTEST_SHARD_INDEX": 8, "GTEST_FILTER": "no", "GTEST_REPEAT": 0}
    assert letters(project.ctest("-V", **env).failed()) == "fp"


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.once
def test_rules_and_patterns_work_on_cases(project, batch):
    cases = [
        "SM90|a|pass",
        "SM80|b|fail",
        "A|DISABLED_c|fail",
        "I/DISABLED_B|d|fail",
        "A|e|crash",
        "A|f|print",
        "A|g|pass",
    ]
    rules = """gpu_sharding_mark(unit WHEN "matches(suite, '^SM80')" ARCH 80)
        gpu_sharding_xfail(unit WHEN "name == 'e'" SIGNAL SEGV)
        gpu_sharding_mark(unit PARAM name VALUES g EXCLUDE L0)"""
    declare(project, cases, f"{batch} FAIL_MATCH NaN", rules)
    verdicts = case_verdicts(project.ctest("-V", "-L", "L0"))
    assert verdicts == {"unit/SM90.a": "passed", "unit/A.e": "skipped", "unit/A.f": "failed"}
    tests = project.registered()
    assert (
        tests["unit/A.DISABLED_c"].labels == tests["unit/I/DISABLED_B.d"].labels == {"skip_marked"}
    )
    assert not any("Phantom" in name for name in tests)


def test_batches_keep_to_levels_shards_and_resources(project):
    options = """BATCH 100 PERCENT "50 if name < '2' else 100" """
    declare(project, "pass " * 40, options, "gpu_sharding_level(unit L0 RATIO 0.25)")
    for shard in ("1/2", "2/2"):
        alone = project.enabled("-L", "L0", shard=shard, batch=1)
        assert case_verdicts(project.ctest("-V", "-L", "L0", shard=shard).ok()).keys() == alone
    small: dict[str, set] = {}
    for pid, name in started(project):
        small.setdefault(pid, set()).add(name[2:] < "2")
    assert all(len(kinds) == 1 for kinds in small.values()) and len(small) <= 4


@pytest.mark.parametrize(
    "arguments, expected",
    [(["-R", "A.[135]"], "135"), (["-R", "[24]$"], "24"), (["-E", "A.[03]"], "1245")],
)
def test_name_filters_select_cases_and_not_batches(project, arguments, expected):
    declare(project, "pass " * 6, "BATCH 3")
    project.ctest(*arguments).ok()
    assert "".join(sorted(name[2:] for _, name in started(project))) == expected


def test_a_batch_can_be_run_by_its_name_and_is_rerun_by_its_cases(project):
    declare(project, "pass pass pass fail pass", "BATCH 3")
    [failed] = [name for name, verdict in project.ctest().verdicts.items() if verdict == "Failed"]
    assert letters(project.ctest("-V", "-R", failed)) == "fp"
    rerun = case_verdicts(project.ctest("-V", "--rerun-failed", shard="1/2", batch=1).failed())
    assert rerun == {"unit/A.3": "failed", "unit/A.4": "passed"}


@pytest.mark.once
def test_every_rank_must_run_the_case(project):
    declare(project, "pass skip exit", "BATCH 9 RANKS 2 GPUS 1")
    assert letters(project.ctest("-V")) == "psf"


@pytest.mark.parametrize("silent", [None, 1])
@pytest.mark.once
def test_only_rank_0_needs_to_write_a_report(project, silent):
    cases = ["A|0|pass", "A|1|rank1 fail", "A|2|rank1 exit", "A|3|rank1 crash", "A|4|skip"]
    declare(project, cases, "RANKS 2 GPUS 1")
    project.env["FAKE_SILENT"] = silent
    assert letters(project.ctest("-V", FAKE_RANK_WITHOUT_REPORT=1)) == "pfffs"
    project.ctest("-V", "-R", "A.0", FAKE_RANK_WITHOUT_REPORT=0).failed("FAILED: rank 0 exited")


@pytest.mark.once
def test_a_failure_that_a_rank_prints_counts_whatever_its_exit_code(project):
    declare(project, ["A|0|rank1 fail", "A|1|rank1 fail77", "A|2|pass"], "RANKS 2 GPUS 1")
    assert letters(project.ctest("-V", FAKE_RANK_WITHOUT_REPORT=1, FAKE_ALWAYS_0=1)) == "ffp"


@pytest.mark.parametrize("options", [*BATCHES, "RANKS 2 GPUS 1"])
@pytest.mark.parametrize("action", ["fail", "crash"])
@pytest.mark.once
def test_a_main_that_replaces_the_filter_is_named_as_the_cause(project, options, action):
    declare(project, f"pass pass {action}", options)
    result = project.ctest("-V", "-E", "A.2", FAKE_FILTER="*").failed()
    assert re.search(r"FAILED: .*also ran 'A.2', which was not asked for.* filter", result.text)
    assert letters(project.ctest("-V", "-E", "A.2", FAKE_FILTER="-A.2").ok()) == "pp"


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.once
def test_a_name_need_not_be_ascii(project, batch):
    cases = ["Größe|a_π|pass", "Größe|b_π|fail", "Größe|c_π|crash", "Größe|d_漢|fail"]
    declare(project, cases, batch, "gpu_sharding_invalid(unit WHEN \"name == 'd_漢'\")")
    result = project.ctest("-V").failed("SIGSEGV")
    assert letters(result) == "pff"
    assert [name for _, name in started(project)] == ["Größe.a_π", "Größe.b_π", "Größe.c_π"]


# With Abseil, GoogleTest 1.12 refuses --gtest_flagfile, and other versions ignore it.
WITHOUT_FLAG_FILES = """
    for w; do shift; case $w in --gtest_flagfile=*) {} ;; *) set -- "$@" "$w" ;; esac; done
    exec "$@"
"""


@pytest.mark.parametrize("reaction", [":", "exit 1"])
@pytest.mark.parametrize("length, processes", [(1, 1), (20000, 2)])
@pytest.mark.once
def test_a_batch_runs_each_case_once_without_flag_files(project, reaction, length, processes):
    names = [f"{i}{'x' * length}" for i in range(9)]
    rule = "gpu_sharding_invalid(unit WHEN \"matches(name, '^8')\")"
    declare(project, [f"A|{name}|pass" for name in names], "BATCH 9", rule)
    wrapper = project.write("wrapper", WITHOUT_FLAG_FILES.format(reaction))
    project.ctest(wrapper=f"sh {wrapper}").ok()
    assert [name[2:] for _, name in started(project)] == names[:8]
    assert len({pid for pid, _ in started(project)}) == processes


@pytest.mark.once
def test_ranks_get_their_case_without_flag_files(project):
    declare(project, "pass fail", "RANKS 2 GPUS 1")
    wrapper = project.write("wrapper", WITHOUT_FLAG_FILES.format(":"))
    assert letters(project.ctest("-V", wrapper=f"sh {wrapper}")) == "pf"


def test_the_listing_is_kept_until_the_program_changes(project):
    assert "not counted until ctest lists their cases: unit" in declare(project, "pass").stdout
    assert project.enabled() == {"unit/A.0"}
    project.write("cases", "B|new|pass")
    assert project.enabled() == {"unit/A.0"}
    (project.source / "gtests").touch()
    assert project.enabled() == {"unit/B.new"}


@pytest.mark.parametrize(
    "env, message",
    [
        ({"FAKE_MAIN": "crash"}, "SIGSEGV"),
        ({"FAKE_MAIN": "hang", "list_timeout": 0.3}, "timed out"),
        ({"FAKE_MAIN": "exit"}, "wrote no listing"),
        ({"FAKE_GTESTS": "/dev/null"}, "lists no test"),
    ],
)
@pytest.mark.once
def test_a_listing_that_fails_is_a_failing_test_at_every_level(project, env, message):
    declare(project, "pass", rules="gpu_sharding_add_test(NAME other COMMAND true)")
    result = project.ctest("-L", "L1", "--output-on-failure", if_empty="skip", **env).failed(
        message
    )
    assert result.verdicts == {CANNOT_LIST: "Failed", "other": "Passed"}
    project.ctest("-R", "A.0|other", **env).failed(message)
    project.tool("list", **env).failed("CMakeLists.txt:12", message)


def test_building_needs_no_driver_and_the_loaders_message_is_shown(project):
    project.write("driver.cpp", "int answer() { return 0; }")
    project.write("main.cpp", "int answer();\nint main() { return answer(); }")
    body = """
        add_library(driver SHARED driver.cpp)
        add_executable(program main.cpp)
        target_link_libraries(program driver)
        gpu_sharding_add_gtests(unit TARGET program)
    """
    project.declare(body, "CXX").cmake().ok()
    project.ctest("--output-on-failure").failed("build it first")
    project.make("--target", "gpu_sharding_build_L0")
    (project.build / "libdriver.so").unlink()
    result = project.ctest("--output-on-failure").failed("libdriver.so: cannot open shared object")
    assert result.verdicts == {CANNOT_LIST: "Failed"}


@pytest.mark.parametrize(
    "call, message",
    [
        ("TARGET typo", "'typo' is not an executable"),
        ("BATCH 2", "TARGET is missing"),
        ("TARGET t BATCH 0", "1 or more"),
        ("TARGET t EXTRA_ARGS -x DISCOVERY_TIMEOUT 9", "GPU_SHARDING_LIST_TIMEOUT"),
        ("TARGET t PROPERTIES ENVIRONMENT_MODIFICATION A=set:1", "use ENVIRONMENT"),
    ],
)
@pytest.mark.once
def test_a_mistake_stops_the_configure(project, call, message):
    project.declare(f"add_executable(t IMPORTED)\ngpu_sharding_add_gtests(unit {call})")
    project.cmake().failed("CMakeLists.txt:11", message)


def test_comparing_a_value_param_with_a_number_is_a_warning(project):
    rule = 'gpu_sharding_large(unit WHEN "value_param == 1")'
    project.declare(f"add_executable(t IMPORTED)\ngpu_sharding_add_gtests(unit TARGET t)\n{rule}")
    assert "value_param is a string" in project.cmake().stderr


SAMPLES = Path("/usr/src/googletest/googletest/samples")


@pytest.mark.once
@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs GoogleTest's source")
@pytest.mark.slow
def test_googletests_own_samples_have_the_verdicts_of_running_them_directly(project):
    body = f"""
        find_package(GTest REQUIRED)
        add_library(code {SAMPLES}/sample1.cc {SAMPLES}/sample2.cc {SAMPLES}/sample4.cc)
        foreach(i RANGE 1 10)
          add_executable(s${{i}} {SAMPLES}/sample${{i}}_unittest.cc)
          target_link_libraries(s${{i}} code GTest::gtest_main)
          gpu_sharding_add_gtests(s${{i}} TARGET s${{i}})
        endforeach()
    """
    project.declare(body, "CXX").cmake().ok()
    project.make()
    expected = {}
    for i in range(1, 11):
        project.run(project.build / f"s{i}", "--gtest_output=json:direct.json")
        for suite in json.loads((project.folder / "direct.json").read_text())["testsuites"]:
            for case in suite["testsuite"]:
                name = f"s{i}/{suite['name']}.{case['name']}"
                expected[name] = "failed" if "failures" in case else "passed"
    assert len(expected) > 50 and "failed" in expected.values()
    for batch in (1, 100):
        assert case_verdicts(project.ctest("-V", batch=batch)) == expected


@pytest.mark.once
def test_the_example_filters_by_name_and_type(tmp_path):
    project = example(tmp_path, "gtest")
    project.cmake().ok()
    project.make()
    level = case_verdicts(project.ctest("-V", "-L", "L0").ok())
    assert "unit/SM90Tma.The128ByteModeHasNoConflict" in level and len(level) == 10
    assert len(case_verdicts(project.ctest("-V", target_cc=103).ok())) == 37
    cases = json.loads(project.tool("list", "--json").stdout)["cases"]
    assert {"double", "31"} <= {value for case in cases for value in case["parameters"].values()}


def test_the_listing_follows_the_environment_and_a_new_configure(project):
    declare(project, "pass")
    assert project.enabled() == {"unit/A.0"}
    assert project.enabled(FAKE_GTESTS=project.write("other", "C|c|pass")) == {"unit/C.c"}
    project.write("other", "D|d|pass")
    project.cmake().ok()
    assert project.enabled(FAKE_GTESTS=project.source / "other") == {"unit/D.d"}


@pytest.mark.once
def test_the_listing_follows_a_shared_library(project):
    source = "#include <gtest/gtest.h>\nTEST(A, Old) {}\n"
    project.write("cases.cpp", source)
    project.write("empty.cpp", "")
    body = """
        find_package(GTest REQUIRED)
        add_library(cases SHARED cases.cpp)
        add_executable(program empty.cpp)
        target_link_libraries(program -Wl,--no-as-needed cases)
        target_link_libraries(program -rdynamic -Wl,--whole-archive gtest
                              -Wl,--no-whole-archive gtest_main)
        set_target_properties(program PROPERTIES LINK_DEPENDS_NO_SHARED ON)
        gpu_sharding_add_gtests(unit TARGET program)
    """
    project.declare(body, "CXX").cmake().ok()
    project.make()
    project.ctest().ok()
    project.write("cases.cpp", source + "TEST(A, New) { FAIL(); }")
    project.make()
    assert project.ctest().failed().verdicts["unit/A.New"] == "Failed"
