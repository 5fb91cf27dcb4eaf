"""Runs of more than 30,000 cases, in which cases share CTest's tests."""

import json
import re

import pytest
from harness import DEV_BUILD

pytestmark = [pytest.mark.once, pytest.mark.slow]

NOTICE = "so several share each CTest test"


def declare(project, command, rules=""):
    """30,100 cases."""
    project.configure(f"""
        gpu_sharding_add_matrix(m {command})
        gpu_sharding_param(m a VALUES 0..300)
        gpu_sharding_param(m b VALUES 0..99)
        gpu_sharding_level(m L0 RATIO 0.001)
        {rules}
    """)


def test_listing_and_filters_still_speak_of_cases(project):
    declare(project, "COMMAND true {a} {b}")
    listing = project.ctest("-N", "-L", "L2").ok().stdout
    assert len(set(re.findall(r"#\d+: (m/a=\d+/b=\d+)\n", listing))) == 30_100
    shown = project.registered("-L", "L1")
    assert (len(shown), shown["m/a=7/b=9"].labels - {"L0"}) == (30_100, {"L1", "L2"})
    few = project.ctest("-R", "^m/a=7/b=.$").ok()
    assert set(few.verdicts) == {f"m/a=7/b={b}" for b in range(10)}
    assert NOTICE not in few.text + project.ctest("-L", "L0").ok().text


def test_each_case_of_a_shared_test_has_its_own_process_options_and_verdict(project):
    script = project.write("case.sh", 'echo "$1 $X $$" >>"$REPORTS/log"\n[ "$1" != 4 ]')
    rules = """
        gpu_sharding_set(m WHEN "b == 2" PASS_MATCH never)
        gpu_sharding_set(m WHEN "b == 6" EXPECT_EXIT 1)
    """
    declare(project, f'ENVIRONMENT X=x{{b}} COMMAND sh "{script}" {{b}}', rules)
    result = project.ctest("--stop-on-failure", "-L", "L2").failed(NOTICE)
    assert result.text.count(NOTICE) == len(result.verdicts) == 1
    lines = [line.split() for line in (project.folder / "log").read_text().splitlines()]
    assert len({pid for _, _, pid in lines}) == len(lines) == 100
    assert all(variable == f"x{b}" for b, variable, _ in lines)
    report = project.merged()
    failed = {c["name"].split("/")[2] for c in report["cases"] if c["verdict"] == "failed"}
    assert failed == {"b=2", "b=4", "b=6"}
    assert {objection["kind"] for objection in report["objections"]} == {"failed", "stopped_early"}
    name = next(iter(result.verdicts))
    assert list(project.ctest("-R", f"^{name}$").verdicts) == [name]


def test_a_whole_level_of_small_batches_runs_and_merges(project):
    project.env["WORKER_LOG"] = project.folder / "log"
    what = "{'fail' if (a, b) == (5, 5) else 'pass'}"
    declare(project, f'BATCH 70 COMMAND "{DEV_BUILD}/fakes/worker" "{what}" {{a}} {{b}}')
    assert len(project.ctest("-j2").failed(NOTICE).verdicts) < 250
    lines = [line.split(" ", 1) for line in (project.folder / "log").read_text().splitlines()]
    assert len({words for _, words in lines}) == len(lines) == 30_100
    assert len({pid for pid, _ in lines}) >= 30_100 / 70
    report = json.loads(project.merge("--json").failed().stdout)
    assert (report["counts"]["passed"], report["counts"]["failed"]) == (30_099, 1)
