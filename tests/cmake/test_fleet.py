"""One merge for several kinds of GPU: patterns that name a lane, JUnit's names, and --expect."""

import shutil
from xml.etree import ElementTree

import pytest
from fleet import KINDS, Fleet, case

pytestmark = [pytest.mark.once]


@pytest.fixture
def fleet(project):
    return Fleet(project)


def kinds_of(report):
    return [objection["kind"] for objection in report["objections"]]


def test_32_folders_of_four_kinds_merge_at_once(fleet):
    for kind in KINDS:
        night = fleet.run("night", kind=kind, shards=8, FAILS="^f8" if kind == "B200" else None)
    folders = sorted(night.iterdir())
    assert len(folders) == 32
    fleet.merge("--expect", "a100,B200,NVIDIA H100 80GB HBM3, t4", *folders).failed(
        "gemm: 9 of 9 cases fail on B200 where dtype == 'f8'\n",
        "on A100, H100 and T4, they passed\n",
        "FAILED. 144 cases: 135 passed, 9 failed.",
    )
    [pattern] = fleet.merged(night)["patterns"]
    assert (pattern["lane"], pattern["when"]) == ("B200", "dtype == 'f8'")

    for folder in night.glob("B200-*"):
        shutil.rmtree(folder)
    fleet.merge(night).ok()
    expecting = [night, "--expect", ",".join(KINDS)]
    fleet.merge(*expecting, "--junit", "j.xml").failed("B200: FAILED. It has no results.")
    assert kinds_of(fleet.merged(*expecting)) == ["missing_lane"]
    assert ElementTree.parse(fleet.folder / "j.xml").getroot().get("errors") == "1"


def test_lanes_share_a_pattern_and_it_says_where_its_cases_did_not_run(project):
    fleet = Fleet(project, "gpu_sharding_mark(gemm WHEN \"dtype == 'f8'\" ARCH 90+)")
    for kind in ("A100", "B200", "H100"):
        for dtype in ("f8", "f16"):
            fleet.run(dtype, kind=kind, FAILS=f"^{dtype}")
    [some] = fleet.merged("f8")["patterns"]
    assert some["text"] == "18 of 18 cases fail on B200 and H100 where dtype == 'f8'"
    assert some["remarks"] == ["on A100, they did not run"]
    assert (some["lane"], some["lanes"]) == (None, ["B200", "H100"])
    [every] = fleet.merged("f16")["patterns"]
    assert every["text"] == "27 of 27 cases fail where dtype == 'f16'"
    assert every["remarks"] == ["in every lane"]


@pytest.mark.sanitize
def test_a_lane_with_too_few_results_for_a_pattern_joins_another_lanes(fleet):
    fleet.run("night", FAILS="^f8")
    night = fleet.run("night", "-R", "m=64/tile=8", kind="T4", FAILS="^f8")
    [pattern] = fleet.merged(night)["patterns"]
    assert pattern["text"] == "10 of 10 cases fail where dtype == 'f8'"


@pytest.mark.parametrize(
    ("selection", "fails", "when"),
    [
        ("dtype=f8", "^f8", "dtype == 'f8'"),
        ("dtype=f8|m=64", "^f8 (1024|4096)", "dtype == 'f8' and m >= 1024"),
        ("dtype=(f8|f16)", "4096", "dtype in ('f16', 'f8') and m == 4096"),
        (".", "4096", "m == 4096"),
    ],
)
def test_a_pattern_covers_no_value_that_did_not_run(fleet, selection, fails, when):
    night = fleet.run("night", "-R", selection, FAILS=fails)
    assert [p["when"] for p in fleet.merged(night)["patterns"]] == [when]
    failed = {c["name"] for c in fleet.merged(night)["cases"] if c["verdict"] == "failed"}
    assert fleet.project.enabled(where=when) == failed


@pytest.mark.sanitize
def test_a_pattern_covers_no_value_whose_cases_all_skipped_themselves(fleet):
    night = fleet.run("night", SKIPS="^f32|^f16", FAILS="4096")
    [pattern] = fleet.merged(night)["patterns"]
    assert pattern["when"] == "dtype in ('bf16', 'f8') and m == 4096"


def test_junit_names_differ_between_lanes_and_are_plain_with_one(fleet):
    def names():
        fleet.merge("night", "--junit", "j.xml").ok()
        return [t.get("name") for t in ElementTree.parse(fleet.folder / "j.xml").iter("testcase")]

    fleet.run("night")
    assert names()[0] == case("f32 64 8")
    fleet.run("night", kind="T4")
    assert len(set(names())) == 72 and case("f32 64 8") + " [T4]" in names()


def test_a_lane_is_expected_by_its_kind_or_with_its_build_and_never_by_a_part(fleet):
    night = fleet.run("night", build="Debug")
    for shard, kind in enumerate(("A100", "T4"), 1):
        fleet.run("pool", kind=kind, shards=2, run="night")
        shutil.copytree(fleet.folder / f"pool/{kind}-{shard}", night / kind)
    fleet.merge(night, "--expect", "h100,H100 SXM debug,T4+A100").ok()
    for lacking in ("H100 Release", "H10", "A100", "Debug"):
        fleet.merge(night, "--expect", lacking).failed(f"the lane '{lacking}' has no results")
    for empty in ("", "H100,"):
        fleet.merge(night, "--expect", empty).failed("a lane's name is empty")
