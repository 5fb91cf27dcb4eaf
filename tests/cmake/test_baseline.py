"""merge --baseline, --allow-old-failures and --slower-than, and history."""

import json
import random
import shutil

import pytest
from bad_day import Day
from fleet import Fleet, case
from harness import DATA
from records import set_seconds

pytestmark = [pytest.mark.once]

NEW, OLD, FIXED, FLAKY, ADDED = "f32 64 8", "f16 1024 16", "bf16 4096 32", "f32 1024 32", "f8 64 8"


@pytest.fixture
def fleet(project):
    return Fleet(project)


def pattern(*cases):
    return "|".join(f"^{words}$" for words in cases)


def having(report, member):
    return {c["name"] for c in report["cases"] if c[member]}


@pytest.mark.sanitize
def test_new_old_fixed_and_flaky_cases_are_each_told_as_such(fleet):
    main = fleet.run("main", "-E", "=f8", FAILS=pattern(OLD, FIXED))
    now = fleet.run("now", FAILS=pattern(NEW, OLD, ADDED), FLAKY=pattern(FLAKY), retries=1)
    report = fleet.merged(now, "--baseline", main)
    assert having(report, "new") == {case(NEW), case(ADDED)}
    assert [having(report, member) for member in ("old", "fixed", "flaky")] == [
        {case(words)} for words in (OLD, FIXED, FLAKY)
    ]
    assert {c["name"]: c["baseline"] for c in report["cases"]}[case(ADDED)] is None
    fleet.merge(now, "--baseline", main, "--allow-old-failures").failed(
        "2 cases newly failed",
        "2 new failures, 1 old, 1 fixed.",
        f"Old:\n    {case(OLD)}\nFixed:\n    {case(FIXED)}\n",
    )
    assert "new" not in fleet.merged(now)["cases"][0]


def test_only_what_the_baseline_proves_to_be_old_is_allowed(fleet):
    def allowing(now, before):
        return fleet.merge(now, "--baseline", before, "--allow-old-failures")

    main = fleet.run("main", FAILS=pattern(OLD))
    now = fleet.run("now", shards=2, FAILS=pattern(OLD))
    fleet.merge(now, "--baseline", main).failed("1 case of shard")
    assert "PASSED, with only old failures. 36 cases" in allowing(now, main).ok().stdout

    unlike = {"kind": "T4", "build": "Debug", "wrapper": "env"}
    for name, value in unlike.items():
        allowing(now, fleet.run(name, FAILS=pattern(OLD), **{name: value})).failed("newly failed")
    allowing(now, fleet.run("flaky", FLAKY=pattern(OLD), retries=1)).failed("newly failed")
    (fleet.folder / "empty").mkdir()
    allowing(now, "empty").failed("the baseline has no results", "newly failed")
    allowing(now, DATA / "formats/results-1.jsonl").failed("newly failed")

    shutil.rmtree(now / "H100-1")
    allowing(now, main).failed("shard 1/2 is missing")


def test_old_failures_alone_prove_nothing(fleet):
    main, now = fleet.run("main", FAILS="^f8"), fleet.run("now", "-R", "=f8", FAILS="^f8")
    fleet.merge(now, "--baseline", main, "--allow-old-failures").failed("no case passed")


def test_a_run_is_never_its_own_baseline(fleet):
    for name, fails in (("main", None), ("now", pattern(NEW))):
        fleet.project.ctest(run=name, FAILS=fails)
    results = fleet.project.results
    report = fleet.merged(results, "--baseline", results)
    assert report["baseline"]["run"] == "main" and having(report, "new") == {case(NEW)}
    min(results.iterdir()).unlink()
    fleet.merge(results, "--baseline", results).failed("no run before the one")


def test_a_baseline_in_which_nothing_passed_excuses_nothing(fleet):
    dead, now = fleet.run("dead", FAILS="."), fleet.run("now", FAILS="^f")
    fleet.merge(now, "--baseline", dead, "--allow-old-failures").failed("27 cases newly failed")


@pytest.mark.parametrize("damage", ["a line", "a file"])
def test_a_damaged_baseline_excuses_nothing_and_says_where(fleet, damage):
    main, now = (fleet.run(name, FAILS=pattern(OLD)) for name in ("main", "now"))
    with (next(main.rglob("*.jsonl")) if damage == "a line" else main / "x.jsonl").open(
        "a"
    ) as file:
        file.write("what may have been a rerun's pass")
    fleet.merge(now, "--baseline", main, "--allow-old-failures").failed("is damaged", ".jsonl:")


def test_the_baseline_is_one_run_and_neither_a_later_one_nor_an_earlier_try(fleet):
    def allowing(*arguments):
        return fleet.merge(*arguments, "--allow-old-failures")

    for name, fails in (("nights/1", pattern(NEW)), ("nights/2", None), ("now", pattern(NEW))):
        fleet.run(name, FAILS=fails, run=None)
    allowing("now", "--baseline", "nights").failed("1 case newly failed")

    for name, fails in (("a", None), ("b", pattern(NEW)), ("c", pattern(NEW))):
        fleet.run("series", FAILS=fails, run=name)
    allowing("series", "--run", "b", "--baseline", "series").failed("the baseline, a (")
    min((fleet.folder / "series").rglob("*.jsonl")).unlink()
    fleet.run("retry", FAILS=pattern(NEW), run="c", rerun="ON")
    assert fleet.merged("retry", "--baseline", "series")["baseline"]["run"] == "b"


@pytest.mark.sanitize
def test_an_old_failure_does_not_hide_a_fault_of_its_process(project):
    Day(project, "gtest", ["pass", "leak", "fail"], gpus=1)
    project.ctest(results=project.folder / "main").failed()
    project.ctest(results=project.folder / "same").failed()
    project.ctest(FAKE_LEAK="fail").failed()
    allowing = ["--baseline", "main", "--allow-old-failures"]
    project.tool("merge", "same", *allowing).ok()
    project.merge(*allowing).failed("also failed outside any case")


@pytest.mark.sanitize
def test_a_reused_pass_fixes_nothing_and_has_no_time_to_compare(project):
    fleet = Fleet(project, "gpu_sharding_set(gemm WHEN true INPUTS gemm.sh)")
    monday, tuesday = fleet.run("monday"), fleet.run("tuesday", FAILS=pattern(OLD))
    wednesday = fleet.run("wednesday", reuse=monday)
    report = fleet.merged(wednesday, "--baseline", tuesday)
    assert len(having(report, "reused")) == 36 and not having(report, "fixed")
    fleet.merge(monday, "--baseline", wednesday, "--slower-than", "2").failed("no case's time")


@pytest.mark.parametrize(
    ("unchanged", "message"), [(4, "32 cases are more than 1.2"), (0, "differ too much")]
)
def test_cases_that_slow_down_unevenly_do_not_pass_for_noise(fleet, unchanged, message):
    main, now = fleet.run("main"), fleet.run("now")
    set_seconds(main, lambda *_: 1)
    times = iter([1] * unchanged + [1.5 * 1.1**n for n in range(36)])
    set_seconds(now, lambda *_: next(times))
    fleet.merge(now, "--baseline", main, "--slower-than", "1.2").failed(message)


@pytest.mark.sanitize
def test_history_counts_a_kill_and_a_mended_failure_as_failures(project):
    project.write("t.sh", "case $1 in hangs) sleep 60;; mended) exit 1;; esac")
    project.configure("""
        gpu_sharding_add_matrix(m COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh {v})
        gpu_sharding_param(m v VALUES hangs mended fine)
    """)
    project.ctest("-R", "hangs", "--timeout", "0.5", run="one").failed()
    project.ctest("-E", "hangs", run="two").failed()
    project.write("t.sh", "true")
    project.ctest("--rerun-failed", run="two")
    cases = json.loads(project.tool("history", "--json").stdout)["cases"]
    told = {c["name"]: (c["failed"], bool(c["failing_since"])) for c in cases}
    assert told == {"m/v=hangs": (1, True), "m/v=mended": (1, False), "m/v=fine": (0, False)}


def test_wrong_flags_are_refused_and_leave_no_old_report(fleet):
    now = fleet.run("now")
    fleet.merge(now, "--allow-old-failures").failed("add --baseline")
    fleet.merge(now, "--slower-than", "2").failed("add --baseline")
    for factor in ("1", "0.3", "30%", "nan", ""):
        fleet.merge(now, "--baseline", now, "--slower-than", factor).failed("no factor above 1")
    (fleet.folder / "s.md").write_text("Passed")
    fleet.merge(now, "--baseline", "typo", "--markdown", "s.md").failed("--baseline typo: there is")
    assert not (fleet.folder / "s.md").exists()


@pytest.mark.parametrize("hosts", [(1, 1), (2, 2), (2, 1), (0.5, 0.5)])
def test_a_case_that_is_30_percent_slower_is_reported_and_no_other(fleet, hosts):
    noise = random.Random(1)

    def usual(name, _):
        return random.Random(name).uniform(0.5, 20) * noise.uniform(0.95, 1.05)

    main, now = fleet.run("main", shards=3), fleet.run("now", shards=2)
    set_seconds(main, usual)
    comparing = [now, "--baseline", main, "--slower-than", "1.15"]
    set_seconds(now, lambda name, shard: usual(name, shard) * hosts[shard - 1])
    assert ("put down to their hosts" in fleet.merge(*comparing).ok().stdout) == (2 in hosts)

    planted = {case(OLD): 1.3}
    set_seconds(now, lambda n, shard: usual(n, shard) * hosts[shard - 1] * planted.get(n, 1))
    report = fleet.merged(*comparing)
    assert [(o["kind"], o["items"]) for o in report["objections"]] == [("slower", [case(OLD)])]
    assert having(report, "slower") == {case(OLD)} and not report["passed"]


def test_history_counts_failures_and_flakes_in_each_lane_and_says_since_when(fleet):
    nights = [{}, {"FAILS": pattern(FIXED)}, {"FAILS": pattern(NEW), "FLAKY": pattern(FLAKY)}]
    for number, faults in enumerate([*nights, {"FAILS": pattern(NEW), "SKIPS": pattern(FIXED)}]):
        fleet.run(f"all/{number}", shards=2, retries=1, run=f"night{number}", **faults)
        fleet.run(f"all/{number}", kind="T4", run=f"night{number}")
    history = json.loads(fleet.project.tool("history", "--json", "all").ok().stdout)
    assert [run["run"] for run in history["runs"]] == [f"night{n}" for n in range(4)]
    told = {
        (c["name"], c["lane"]): (
            (c["runs"], c["failed"], c["flaky"]),
            [
                c[member] and c[member]["run"]
                for member in ("since", "failing_since", "last_passed")
            ],
        )
        for c in history["cases"]
    }
    assert {key: value for key, value in told.items() if value[1][0]} == {
        (case(NEW), "H100"): ((4, 2, 0), ["night2", "night2", "night1"]),
        (case(FIXED), "H100"): ((3, 1, 0), ["night1", None, "night2"]),
        (case(FLAKY), "H100"): ((4, 0, 1), ["night2", None, "night3"]),
    }
    text = fleet.project.tool("history", "all").ok().stdout
    assert f"\n\n{case(NEW)} on H100\n    failed in 2 of 4 runs, first in night2 (" in text
    assert text.endswith("69 other cases had no failure in any run.\n")


@pytest.mark.parametrize("name", [None, "nightly"])
def test_history_tells_runs_apart_that_have_no_name_or_the_same_one(fleet, name):
    for fails in (None, pattern(NEW), None):
        for shard in ("1/2", "2/2"):
            fleet.project.ctest("-j4", shard=shard, run=name, FAILS=fails)
    (fleet.project.results / "broken.jsonl").write_text("{")
    text = fleet.project.tool("history").ok().stdout
    assert text.startswith("3 runs") and "failed in 1 of 3 runs" in text and "broken.jsonl" in text
