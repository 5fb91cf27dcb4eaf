"""merge --baseline, --allow-old-failures and --slower-than, and history."""

import json
import random
import shutil

import pytest
from fleet import Fleet, case
from harness import DATA
from records import set_seconds

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

NEW, OLD, FIXED, FLAKY, ADDED = "f32 64 8", "f16 1024 16", "bf16 4096 32", "f32 1024 32", "f8 64 8"


@pytest.fixture
def fleet(project):
    return Fleet(project)


def pattern(*cases):
    return "|".join(f"^{words}$" for words in cases)


def having(report, member):
    return {c["name"] for c in report["cases"] if c[member]}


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
    main, now = (fleet.run(name, FAILS=".") for name in ("main", "now"))
    fleet.merge(now, "--baseline", main, "--allow-old-failures").failed("no case passed")


def test_a_run_is_never_its_own_baseline(fleet):
    for name, fails in (("main", None), ("now", pattern(NEW))):
        fleet.project.ctest(run=name, FAILS=fails)
    results = fleet.project.results
    report = fleet.merged(results, "--baseline", results)
    assert report["baseline"]["run"] == "main" and having(report, "new") == {case(NEW)}
    min(results.iterdir()).unlink()
    fleet.merge(results, "--baseline", results).failed("only the results that are being merged")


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
    assert text.endswith("69 other cases passed at the first try in every run.\n")


@pytest.mark.parametrize("name", [None, "nightly"])
def test_history_tells_runs_apart_that_have_no_name_or_the_same_one(fleet, name):
    for fails in (None, pattern(NEW), None):
        for shard in ("1/2", "2/2"):
            fleet.project.ctest("-j4", shard=shard, run=name, FAILS=fails)
    (fleet.project.results / "broken.jsonl").write_text("{")
    text = fleet.project.tool("history").ok().stdout
    assert text.startswith("3 runs") and "failed in 1 of 3 runs" in text and "broken.jsonl" in text
