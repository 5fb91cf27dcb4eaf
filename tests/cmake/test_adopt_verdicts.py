"""What decides an adopted test's verdict beyond its properties: options, twins and surroundings."""

from datetime import datetime, timedelta

import pytest
from harness import H100, Project, nvidia


def merged_verdicts(project):
    return {case["name"]: case["verdict"] for case in project.merged()["cases"]}


@pytest.mark.parametrize("option", ["", "FAIL_MATCH never", "RANKS 2"])
def test_a_background_process_counts_for_as_long_as_it_holds_the_output(project, option):
    project.configure(f"""
        add_test(NAME late_error COMMAND sh -c "printf ERR; (sleep 1.5; echo OR) &")
        add_test(NAME late_pass COMMAND sh -c "(sleep 1.5; echo good) &")
        add_test(NAME hangs COMMAND sh -c "sleep 30 &")
        add_test(NAME lets_go COMMAND sh -c "sleep 5 >/dev/null 2>&1 &")
        set_tests_properties(late_error PROPERTIES FAIL_REGULAR_EXPRESSION ERROR)
        set_tests_properties(late_pass PROPERTIES PASS_REGULAR_EXPRESSION good)
        set_tests_properties(hangs lets_go PROPERTIES TIMEOUT 2)
        gpu_sharding_adopt(all GPUS 0 {option})
    """)
    verdicts = project.ctest("-j4").verdicts
    passed = {"late_pass", "lets_go"}
    assert {name for name in verdicts if verdicts[name] == "Passed"} == passed
    assert merged_verdicts(project) == dict.fromkeys(
        ["late_error", "hangs"], "failed"
    ) | dict.fromkeys(passed, "passed")
    project.tool("run", "late_error").failed("ERROR")


def test_an_option_sees_how_the_test_really_ended(project):
    project.configure("""
        function(shell name script)
          add_test(NAME ${name} COMMAND sh -c "${script}")
          set_tests_properties(${name} PROPERTIES ${ARGN})
        endfunction()
        shell(x_never_ran "no-such-program" PASS_REGULAR_EXPRESSION good)
        shell(x_code "echo ERROR && exit 1" FAIL_REGULAR_EXPRESSION ERROR)
        shell(crashed "echo no device && exit 139" PASS_REGULAR_EXPRESSION good)
        shell(two "echo usage && exit 2" PASS_REGULAR_EXPRESSION usage)
        shell(two_inverted "exit 2" WILL_FAIL ON)
        shell(two_is_three "exit 3" WILL_FAIL ON)
        gpu_sharding_adopt(all SKIP_MATCH "no device")
        gpu_sharding_xfail(all WHEN "name == 'x_never_ran'")
        gpu_sharding_xfail(all WHEN "name == 'x_code'" EXIT_CODE 1)
        gpu_sharding_set(all WHEN "matches(name, '^two')" EXPECT_EXIT 2)
    """)
    project.ctest("--output-on-failure").failed("exited with code 3, but EXPECT_EXIT is 2")
    assert merged_verdicts(project) == {
        "x_never_ran": "failed",
        "x_code": "xfailed",
        "crashed": "failed",
        "two": "passed",
        "two_inverted": "passed",
        "two_is_three": "failed",
    }


@pytest.mark.parametrize(
    "outer",
    ["add_test(NAME nested COMMAND {})\ngpu_sharding_adopt(all)"]
    + ["gpu_sharding_add_test(NAME nested COMMAND {})"],
)
def test_a_ctest_that_a_case_starts_does_not_take_the_cases_shard(project, tmp_path, outer):
    (tmp_path / "inner").mkdir()
    inner = Project(tmp_path / "inner")
    inner.configure("""
        foreach(i RANGE 1 4)
          add_test(t${i} touch ran${i})
        endforeach()
        gpu_sharding_adopt(all GPUS 0)
    """)
    script = f'test -n "$GPU_SHARDING_SHARD" && ctest --test-dir {inner.build}'
    project.configure(outer.format(f"sh {project.write('nested.sh', script)}"))
    results = {"results": tmp_path / "results", "run": "r"} if "adopt" in outer else {}
    for shard in ("1/2", "2/2"):
        project.ctest(shard=shard, **results).ok()
    assert len(list(inner.build.glob("ran*"))) == 4
    assert "1 passed" in project.tool("merge", results.get("results", project.results)).ok().stdout


@pytest.mark.parametrize(
    ("command", "property"), [("true", "REQUIRED_FILES /no/such/file"), ("sleep 30", "TIMEOUT 0.5")]
)
@pytest.mark.parametrize("stop_time", [False, True])
def test_a_clean_up_that_ctest_adds_and_cannot_finish_fails_the_merge(
    project, command, property, stop_time
):
    project.configure(f"""
        add_test(user true)
        add_test(clean {command})
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f)
        set_tests_properties(clean PROPERTIES FIXTURES_CLEANUP f {property})
        gpu_sharding_adopt(all)
    """)
    later = (datetime.now() + timedelta(hours=2)).strftime("%H:%M:%S")
    project.ctest("-R", "user", *["--stop-time", later] * stop_time).failed("clean")
    project.merge().failed("clean")
    assert merged_verdicts(project) == {"user": "passed", "clean": "failed"}


def test_a_ctest_that_a_test_starts_does_not_take_the_level(project, tmp_path):
    (tmp_path / "inner").mkdir()
    inner = Project(tmp_path / "inner")
    inner.configure("""
        add_test(good true)
        add_test(bad false)
        gpu_sharding_adopt(all GPUS 0)
        gpu_sharding_level(all L0 FILTER "name == 'good'")
    """)
    project.configure(f"add_test(nested ctest --test-dir {inner.build})\ngpu_sharding_adopt(all)")
    assert project.ctest(level="L0").verdicts == {"nested": "Failed"}


@pytest.mark.parametrize("plain", ["none", "again"])
def test_a_ctest_that_a_test_starts_in_the_same_tree_is_not_the_latest_run(project, plain):
    project.configure(f"""
        add_test(bad false)
        add_test(good true)
        add_test(again ctest -R ^good$)
        gpu_sharding_adopt(all GPUS 0 EXCEPT {plain})
    """)
    assert project.ctest().failed().verdicts["again"] == "Passed"
    project.merge().failed("bad")


def test_a_ctest_that_a_test_starts_keeps_a_results_folder_of_its_own(project):
    own = project.folder / "results"
    project.configure(f"""
        add_test(good true)
        add_test(again env GPU_SHARDING_RESULTS={own} ctest -R ^good$)
        gpu_sharding_adopt(all GPUS 0)
    """)
    project.ctest(results=project.folder / "results-outer").ok()
    assert "1 case: 1 passed" in project.tool("merge", own).ok().stdout


def test_a_set_up_that_is_expected_to_fail_does_not_let_its_users_run(project):
    project.configure("""
        add_test(up false)
        add_test(user true)
        set_tests_properties(up PROPERTIES FIXTURES_SETUP f)
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f)
        gpu_sharding_adopt(all)
        gpu_sharding_xfail(all WHEN "name == 'up'")
    """)
    assert project.ctest().verdicts == {"up": "Failed", "user": "Not Run"}


def test_a_program_that_a_fixture_makes_comes_before_one_on_the_path(project):
    project.configure("""
        add_test(make cp /bin/false ./echo)
        add_test(user echo)
        set_tests_properties(make PROPERTIES FIXTURES_SETUP f)
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f)
        gpu_sharding_adopt(all)
    """)
    assert project.ctest().verdicts == {"make": "Passed", "user": "Failed"}


def test_a_configuration_is_the_one_that_ctest_was_given(project):
    project.configure(
        """
        add_test(NAME always COMMAND true)
        add_test(NAME release COMMAND true CONFIGURATIONS Release)
        gpu_sharding_adopt(all)
    """,
        "-DCMAKE_BUILD_TYPE=Release",
    )
    assert set(project.ctest().ok().verdicts) == {"always"}
    assert set(project.ctest("-C", "Release").ok().verdicts) == {"always", "release"}


def test_a_program_is_looked_for_where_ctest_looks(project):
    project.write("bin/true", "#!/bin/sh\nexit 1\n").chmod(0o755)
    script = project.write("path.cmake", f'set(ENV{{PATH}} "{project.source}/bin:$ENV{{PATH}}")')
    project.configure(f"""
        set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES {script})
        file(COPY /bin/echo DESTINATION Release FOLLOW_SYMLINK_CHAIN)
        file(RENAME ${{CMAKE_BINARY_DIR}}/Release/echo ${{CMAKE_BINARY_DIR}}/Release/built)
        add_test(shadowed true)
        add_test(in_release built)
        gpu_sharding_adopt(all)
    """)
    assert project.ctest().verdicts == {"shadowed": "Failed", "in_release": "Passed"}


class TestTwins:
    def configure(self, project, first, second, rules=""):
        project.write("a/CMakeLists.txt", first)
        project.write("b/CMakeLists.txt", second)
        body = "add_subdirectory(a)\nadd_subdirectory(b)\ngpu_sharding_adopt(all)\n"
        project.configure(body + rules)

    def test_a_directory_that_ctest_does_not_read_gives_no_property(self, project):
        disabled = "add_test(twin true)\nset_tests_properties(twin PROPERTIES DISABLED ON)"
        self.configure(project, "add_test(twin false)\nadd_test(other true)", disabled)
        assert project.ctest(within="a").failed().verdicts["twin"] == "Failed"

    def test_will_fail_does_not_turn_around_what_an_option_has_decided(self, project):
        second = "add_test(twin false)\nset_tests_properties(twin PROPERTIES WILL_FAIL ON)"
        rule = """gpu_sharding_set(all WHEN "directory == 'a'" FAIL_MATCH LEAK)"""
        self.configure(project, 'add_test(twin sh -c "echo LEAK; exit 1")', second, rule)
        assert "1 tests failed out of 2" in project.ctest().failed().stdout
        assert merged_verdicts(project) == {"twin": "failed", "twin (2)": "passed"}

    def test_each_gets_its_own_number_of_gpus(self, project):
        project.env["FAKE_NVIDIA"] = nvidia(H100, H100)
        rule = """gpu_sharding_set(all WHEN "directory == 'a'" GPUS 2)"""
        self.configure(project, *["add_test(twin ${REPORT})"] * 2, rule)
        assert [r["env"]["CUDA_VISIBLE_DEVICES"] for r in project.reports()] == ["0,1", "0"]

    @pytest.mark.parametrize(
        ("limited", "rule"),
        [
            (0, """gpu_sharding_set(all WHEN "directory == 'b'" TIMEOUT 100)"""),
            (0, "gpu_sharding_defaults(TIMEOUT 100)"),
            (1, """gpu_sharding_mark(all WHEN "directory == 'b'" SKIP no)"""),
        ],
    )
    def test_a_rule_for_one_does_not_take_the_time_limit_of_another(self, project, limited, rule):
        tests = ["add_test(twin sleep 3)", "add_test(twin true)"]
        tests[limited] += "\nset_tests_properties(twin PROPERTIES TIMEOUT 0.5)"
        self.configure(project, *tests, rule)
        project.ctest().failed()
        assert merged_verdicts(project)["twin"] == "failed"
