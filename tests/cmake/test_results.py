import json

import pytest
from harness import DATA, H100
from test_gtests import declare as declare_gtests

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

MATRIX = """
    gpu_sharding_add_matrix(g COMMAND sh -c "exit $0" {code} PERCENT 1)
    gpu_sharding_param(g m VALUES 1..4)
    gpu_sharding_param(g code AS "CODE")
"""
TIMINGS = DATA / "formats/timings-1.json"


def records(folder):
    return [
        json.loads(line)
        for path in folder.glob("*.jsonl")
        for line in path.read_text().splitlines()[2:]
    ]


def costs(project, **settings):
    return [
        case["cost"]
        for case in json.loads(project.tool("list", "--json", **settings).ok().stdout)["cases"]
    ]


def test_every_case_is_recorded_whole_under_ctest_j(project):
    project.configure(MATRIX.replace("1..4", "1..200").replace("CODE", "(0, 77, 1)[m % 3]"))
    project.ctest("-j32", shard="2/2").failed()
    found = records(project.build / "gpu-sharding/results")
    assert sorted(record["name"] for record in found) == sorted(project.enabled(shard="2/2"))
    plan = json.loads(project.tool("list", "--json", shard="1/2").stdout)["plan"]
    for record in found:
        assert record["verdict"] == ("passed", "skipped", "failed")[int(record["name"][4:]) % 3]
        assert (record["plan"], record["visible"]) == (plan, "0")
        assert record["device"] == H100["name"] and record["seconds"] > 0
    assert json.loads(project.tool("list", "--json", shard="1/3").stdout)["plan"] != plan


def test_each_case_of_a_batch_is_recorded(project):
    declare_gtests(project, "pass slow fail", "BATCH 9")
    project.ctest(results="mine").failed()
    found = {
        r["name"]: (r["verdict"], r["seconds"] > 0.9) for r in records(project.folder / "mine")
    }
    assert (
        found["unit/A.1"] == ("passed", True)
        and found["unit/A.2"][0] == "failed"
        and len(found) == 3
    )


def test_a_result_that_cannot_be_recorded_fails(project):
    project.configure(MATRIX.replace("CODE", "0"))
    project.ctest("--output-on-failure", results="source/CMakeLists.txt/x").failed("cannot write")


def test_results_become_timings_that_the_plan_uses_only_when_named(project):
    project.configure(MATRIX.replace("CODE", "0"))
    project.ctest().ok()
    project.tool("merge", "build/gpu-sharding/results", "--timings", "t.json").ok()
    saved = json.loads((project.folder / "t.json").read_text())["seconds"]
    assert [name for name, _ in saved] == [f"g/m={m}" for m in range(1, 5)]
    assert costs(project, timings="t.json") == pytest.approx([seconds for _, seconds in saved])
    assert costs(project) == [1] * 4


def test_results_and_timings_of_version_1_still_open_and_are_merged(configured):
    path = configured.write("t.json", TIMINGS.read_text())
    configured.tool("merge", DATA / "formats/results-1.jsonl", "--timings", path).ok()
    assert json.loads(path.read_text())["seconds"] == [
        ["g/m=1", 12.3],
        ["g/m=2", 0.001],
        ["gone", 0.004],
    ]


def test_a_case_without_a_timing_is_estimated_from_its_matrix(project):
    other = "gpu_sharding_add_test(NAME new COMMAND true)"
    project.configure(MATRIX.replace("CODE", "0") + other)
    assert costs(project, timings=TIMINGS) == [30, 10, 20, 20, 10]
    project.configure(MATRIX.replace("CODE", "0").replace("PERCENT 1", "COST m*3"))
    assert costs(project, timings=TIMINGS) == pytest.approx([30, 10, 40, 160 / 3])


def test_shards_balance_on_timings_and_long_cases_start_first(project):
    project.configure(MATRIX.replace("CODE", "0"))
    assert {"g/m=1", "g/m=2"} in [project.enabled(timings=TIMINGS, shard=f"{k}/2") for k in (1, 2)]
    starts = [
        line.split()[-1]
        for line in project.ctest("-j2", timings=TIMINGS).stdout.splitlines()
        if "Start" in line
    ]
    assert (starts[0], starts[-1]) == ("g/m=1", "g/m=2")


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        TIMINGS.read_text()[:40],
        '{"seconds": [["a", -1]]}',
        '{"seconds": [["a", 1], ["a", 2]]}',
    ],
)
def test_a_named_timings_file_that_is_missing_or_damaged_is_an_error(project, text):
    project.configure(MATRIX.replace("CODE", "0"))
    if text is not None:
        project.write("t.json", text)
    project.ctest(timings="t.json").failed("GPU_SHARDING_TIMINGS=t.json")


def test_merge_refuses_damage_and_loses_nothing(configured):
    sample = DATA / "formats/results-1.jsonl"
    timings = configured.write("t.json", "mine")
    configured.tool("merge", "nowhere", "--timings", timings).failed("nowhere holds no results")
    configured.tool("merge", sample, "--timings", timings).failed("left as it is")
    assert timings.read_text() == "mine"


def test_merge_fails_while_a_cases_latest_run_has_failed(project):
    for code, succeeds in (("m == 2", False), ("0", True)):
        project.configure(MATRIX.replace("CODE", f"0 + ({code})"))
        project.ctest()
        result = project.tool("merge", "build/gpu-sharding/results", "--timings", "t.json")
        assert (result.code == 0) == succeeds == ("g/m=2" not in result.stdout)
