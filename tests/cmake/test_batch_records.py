"""What a batch leaves in the results, if it is killed or its process goes wrong."""

import os
import signal
import subprocess

import pytest
from harness import wait_until
from test_gtests import declare, started
from test_output import records

pytestmark = [pytest.mark.once, pytest.mark.sanitize]


def verdicts(project):
    return {name: record["verdict"] for name, record in records(project).items()}


def kill_once(project, condition, **env):
    """Kills CTest, the launcher and the case at one stroke."""
    command = ["ctest", "--test-dir", project.build]
    with subprocess.Popen(
        command, env=project.environment(**env), stdout=subprocess.DEVNULL, start_new_session=True
    ) as ctest:
        try:
            wait_until(lambda: (project.folder / "log").exists() and condition())
        finally:
            os.killpg(ctest.pid, signal.SIGKILL)


def test_a_killed_batch_keeps_the_cases_that_had_passed(project):
    declare(project, "pass pass pass hang", "BATCH 9")
    kill_once(project, lambda: len(started(project)) == 4 and len(verdicts(project)) == 3)
    project.merge().failed("3 passed", "1 missing")


def test_a_batch_that_is_killed_in_its_tear_down_has_not_passed(project):
    declare(project, "pass pass", "BATCH 9")
    kill_once(
        project, lambda: len(started(project)) == 2 and verdicts(project), FAKE_TEAR_DOWN="hang"
    )
    project.merge().failed("1 passed", "1 missing")


@pytest.mark.parametrize("action, says", [("crash", "SIGSEGV"), ("fail", "a global set-up or")])
def test_a_global_tear_down_is_the_fault_of_the_process_and_of_no_case(project, action, says):
    declare(project, "pass pass", "BATCH 9")
    project.ctest(FAKE_TEAR_DOWN=action).failed()
    assert verdicts(project) == {"unit/A.0": "passed", "unit/A.1": "passed"}
    project.merge().failed("outside any case", says)


def test_a_failed_suite_amends_the_records_of_its_cases(project):
    declare(project, ["BadSuite|a|pass", "Good|b|pass"], "BATCH 9")
    project.ctest().failed()
    project.merge().failed("2 cases", "1 passed", "1 failed", "set-up or tear-down")


@pytest.mark.parametrize("batch", ["BATCH 1", "BATCH 9"])
@pytest.mark.parametrize(
    "cases, env",
    [
        (["A|0|pass", "A|1|fail77"], {}),
        (["BadSuite|0|pass", "Later|1|pass", "Later|2|exit77"], {}),
        (["A|0|pass", "A|1|pass"], {"FAKE_TEAR_DOWN": "fail77"}),
    ],
)
def test_an_exit_with_the_skip_code_does_not_hide_a_failure(project, batch, cases, env):
    declare(project, cases, batch)
    project.ctest("-V", **env).failed("FAILED: ")
    project.merge().failed("failed")


@pytest.mark.parametrize("always_0", [None, 1])
@pytest.mark.parametrize("action", ["fail_in_round:1", "fail_in_round:2", "fail_in_round:3"])
def test_a_failure_in_any_round_of_gtest_repeat_counts(project, action, always_0):
    declare(project, f"{action} pass", "BATCH 9 EXTRA_ARGS --gtest_repeat=3")
    project.ctest(FAKE_ALWAYS_0=always_0).failed()
    assert verdicts(project) == {"unit/A.0": "failed", "unit/A.1": "passed"}


@pytest.mark.parametrize("always_0", [None, 1])
def test_a_case_that_is_skipped_for_another_suites_failure_still_runs(project, always_0):
    declare(project, ["BadSuite|a|pass", "Good|b|pass", "Good|c|fail"], "BATCH 9")
    project.ctest(FAKE_ALWAYS_0=always_0).failed()
    assert list(verdicts(project).values()).count("skipped") == 0
    assert verdicts(project)["unit/Good.c"] == "failed"
