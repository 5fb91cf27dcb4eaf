"""Matrices whose combinations are too many to walk."""

import itertools
import json
import shutil
from collections import Counter

import pytest
from harness import A100, H100, example, nvidia

pytestmark = pytest.mark.once

RULES = """
    gpu_sharding_invalid(m WHEN "p0 == p1" REASON "twice {p0}")
    gpu_sharding_invalid(m WHEN "p2 + p17 + p29 > 7")
"""


def is_valid(p):
    return p[0] != p[1] and p[2] + p[17] + p[29] <= 7


def wide(*levels, rules=RULES, axes=30, matrix="COMMAND true"):
    lines = [f"gpu_sharding_add_matrix(m {matrix})"]
    lines += [f"gpu_sharding_param(m p{i} VALUES 1..3)" for i in range(axes)]
    shares = itertools.islice(itertools.chain(levels, itertools.repeat("RATIO 0")), 3)
    lines += [f"gpu_sharding_level(m L{i} {share})" for i, share in enumerate(shares)]
    return "\n".join(lines) + "\n" + rules


def listing(project, *flags, **env):
    return json.loads(project.tool("list", "--json", *flags, **env).ok().stdout)


def picks(project, level="L0", **env):
    cases = listing(project, "--deselect-not-run", level=level, **env)["cases"]
    return {tuple(case["parameters"].values()) for case in cases}


def pairs(cases):
    return {pair for case in cases for pair in itertools.combinations(enumerate(case), 2)}


def name_of(*start):
    values = itertools.chain(start, itertools.repeat(1))
    return "/".join(["m", *(f"p{i}={next(values)}" for i in range(30))])


# The rules rule out three pairs of p0 and p1. The sum leaves every pair possible.
POSSIBLE_PAIRS = 9 * 435 - 3


def test_hotspot_is_counted_covered_and_narrowed(tmp_path):
    project = example(tmp_path, "wide")
    result = project.cmake("-DPLANT_A_FAULT=ON").ok()
    assert "22,200,000 cases, 349,853 valid" in result.stdout and result.stderr == ""
    cases = picks(project, "L1")
    assert len(pairs(cases)) == 2399 and picks(project) < cases < picks(project, "L2")
    for bx, by, tx, ty, tt, unroll, shp, bsm in cases:
        shared = (bx * tx + 2 * tt) * (by * ty + 2 * tt) * (2 + shp) * 4
        assert 32 <= bx * by <= 1024 and tt % unroll == 0
        assert shared <= 49152 and bsm * shared <= 102400
    project.ctest("-L", "L1", "-j2").failed()
    [group] = project.merged()["patterns"]
    assert f"to find the cause: {group['narrow']}\n" in project.merge().failed().stdout
    narrowed = project.tool(*group["narrow"].split()[1:]).ok().stdout
    assert "hotspot: cases fail where bx == 96 and tt == 7\n" in narrowed


def test_each_share_is_constructed_under_the_rules_and_keeps_the_smaller_ones(project):
    summary = project.configure(wide("STRENGTH 1", "STRENGTH 2", "COUNT 60")).stdout
    assert f"{3**30:,} cases, {3**25 * 6 * 23:,} valid" in summary
    small, middle, large = (picks(project, level) for level in ("L0", "L1", "L2"))
    assert small < middle < large and all(map(is_valid, large))
    assert len({cell for case in small for cell in enumerate(case)}) == 90
    assert len(pairs(middle)) == POSSIBLE_PAIRS and len(middle) < 25 and len(large) == 60
    assert f"L1 runs {len(middle)} cases, covering 3,912 of 3,912 pairs" in summary
    assert picks(project, seed=1) != small != picks(project, round=1)


def test_a_count_too_small_for_all_pairs_has_all_values_and_says_what_it_covers(project):
    summary = project.configure(wide("COUNT 3", "COUNT 12", "COUNT 40 SAMPLER random")).stdout
    assert len({cell for case in picks(project) for cell in enumerate(case)}) >= 89
    covered = len(pairs(picks(project, "L1")))
    assert f"L1 runs 12 cases, covering {covered:,} of 3,912" in summary and covered > 3300
    assert len(picks(project, "L2")) == 40 and all(map(is_valid, picks(project, "L2")))


def test_a_budget_is_spent_on_coverage_and_per_applies_to_each_value(project):
    matrix = 'COST "p3" COMMAND true'
    project.configure(wide("BUDGET 100", "COUNT 4 PER p0 p1", "BUDGET 9 PER p3", matrix=matrix))
    cases = picks(project)
    assert 99 <= sum(case[3] for case in cases) <= 100 and len(pairs(cases)) == POSSIBLE_PAIRS
    assert list(Counter(case[:2] for case in picks(project, "L1")).values()) == [4] * 6
    assert Counter(case[3] for case in picks(project, "L2")) == {1: 9, 2: 4, 3: 3}


def test_marks_architectures_and_filters_shape_the_pool(project):
    pinned = " and ".join(f"p{i} == 1" for i in range(2, 30))
    marks = f"""
        gpu_sharding_mark(m PARAM p4 VALUES 3 SKIP "broken")
        gpu_sharding_mark(m WHEN "p5 == 2" ARCH 80)
        gpu_sharding_mark(m WHEN "p6 == p7 == 2" EXCLUDE L0)
        gpu_sharding_mark(m WHEN "{pinned}" INCLUDE L0)
        gpu_sharding_large(m WHEN "p8 == 3")
        gpu_sharding_set(m WHEN "p9 == 3" GPUS 2)
    """
    project.configure(wide('STRENGTH 2 FILTER "p10 > 1"', rules=RULES + marks))
    cases = picks(project)
    included = {case for case in cases if case[10] == 1}
    assert len(included) == 6 and {case[2:] for case in included} == {(1,) * 28}
    values = {axis: {case[axis] for case in cases} for axis in (4, 5, 8, 9)}
    assert values == {4: {1, 2}, 5: {1, 3}, 8: {1, 2}, 9: {1, 2}}
    assert len({case[6:8] for case in cases}) == 8
    both = picks(project, FAKE_NVIDIA=nvidia(H100, A100, A100), large="include")
    assert all({case[axis] for case in both} == {1, 2, 3} for axis in (5, 8, 9))


def test_shards_run_merge_and_rerun(project):
    matrix = 'COMMAND sh -c "test {p0}{p20} != $BAD"'
    project.configure(wide("STRENGTH 2", matrix=matrix))
    for shard in ("1/2", "2/2"):
        project.ctest(shard=shard, run="r", BAD=0).ok()
    assert len(project.merged()["cases"]) == len(picks(project))
    project.merge("--html", "page.html").ok()
    failed = {name for name, v in project.ctest(BAD=23).failed().verdicts.items() if v == "Failed"}
    again = project.ctest("--rerun-failed", BAD=23, seed=5).failed()
    assert failed and {name for name in again.verdicts if name.startswith("m/")} == failed


def test_any_case_can_be_explained_and_run_by_name(project):
    project.configure(wide("STRENGTH 2", matrix="COMMAND echo got {p0}{p1}"))
    explained = project.tool("explain", name_of(1, 2)).ok().stdout
    assert f"sampled from a pool of {3**25 * 6 * 23:,} at strength 2" in explained
    assert "SKIPPED:twice 3" in project.tool("explain", name_of(3, 3)).ok().stdout
    assert "got 12" in project.tool("run", name_of(1, 2)).ok().stdout
    project.tool("run", name_of(3, 3)).failed("twice 3")
    project.tool("explain", name_of(1, 4)).failed("'/p1=4' does not fit")


def test_counts_that_are_not_exact_are_labelled(project):
    assert "about 2.7e95 cases" in project.configure(wide("STRENGTH 1", axes=200)).stdout
    listed = listing(project)
    assert not listed["counts_are_exact"] and listed["collected"] == pytest.approx(3.0**200)
    assert "Too many to list: about 2.7e95 cases of m" in project.tool("list").ok().stdout
    assert len(project.ctest().ok().verdicts) >= 3 and project.merge().ok()


def test_the_audit_finds_dead_values_and_idle_rules_without_a_list(project):
    rules = """
        gpu_sharding_invalid(m WHEN "p3 + p4 < p5")
        gpu_sharding_invalid(m WHEN "p6 == 2" REASON "no twos")
        gpu_sharding_mark(m PARAM p7 VALUES 3 ARCH 80)
        gpu_sharding_mark(m PARAM p8 VALUES 3 ARCH 70)
        gpu_sharding_xfail(m WHEN "p9 + p10 > 6")
        gpu_sharding_xfail(m WHEN "p9 + p10 + p11 + p12 + p13 + p14 + p15 + p16 == 24")
    """
    project.configure(wide("STRENGTH 2", rules=rules))
    audit = project.tool("audit", "--json", "--device=H100", "--device=A100").ok()
    [matrix] = json.loads(audit.stdout)["matrices"]
    assert matrix["valid"] == 3**26 * 26 * 2
    dead = {value["value"]: value["skip"] for value in matrix["dead_values"]}
    assert dead == {"p6=2": "skip_invalid", "p8=3": "skip_arch"}
    assert [rule["condition"] for rule in matrix["idle_rules"]] == ["p9 + p10 > 6"]
    saved = project.write("saved.json", project.tool("list", "--json").ok().stdout)
    assert "L0: unchanged" in project.tool("audit", "--against", saved).ok().stdout


@pytest.mark.parametrize("filters", [(), ("-R", "p7=2/p8=3"), ("-L", "slow"), ("-L", "L0")])
def test_cases_without_a_device_fail_any_run_that_may_ask_for_them(project, filters):
    rules = """
        gpu_sharding_set(m WHEN "p3 == p4 == p5 == 3" LABELS slow)
        gpu_sharding_add_test(NAME host GPUS 0 COMMAND true)
    """
    project.configure(wide("STRENGTH 2", rules=rules))
    project.ctest(*filters, "--output-on-failure", FAKE_NVIDIA="").failed("No usable device")
    project.ctest("-R", "^host", FAKE_NVIDIA="").ok()
    project.ctest(where="matrix == 'host'", FAKE_NVIDIA="").ok()


@pytest.mark.parametrize("axes", [9, 20])
def test_timings_of_cases_that_are_not_picked_still_scale_the_costs(project, axes):
    project.configure(
        wide("STRENGTH 2", "BUDGET 600", rules="", axes=axes, matrix="COST 1 COMMAND true")
    )
    timed = [
        [case["name"], 60] for case in listing(project, "--deselect-not-run", level="L0")["cases"]
    ]
    timings = project.write("t.json", json.dumps({"version": 1, "seconds": timed}))
    for _ in ("searched", "remembered"):
        coverage = listing(project, "--deselect-not-run", timings=timings, round=1)["coverage"]
        assert coverage["L0"]["seconds"] == 60 * coverage["L0"]["cases"]
        assert (coverage["L1"]["cases"], coverage["L1"]["seconds"]) == (10, 600)


def test_a_budget_finds_the_few_cases_that_fit(project):
    cheap = " + ".join(f"p{i}" for i in range(3, 15))
    project.configure(wide("BUDGET 50", matrix=f'COST "1 if {cheap} == 12 else 100" COMMAND true'))
    assert len(picks(project)) == 50


def test_per_can_have_thousands_of_parts(project):
    project.configure(wide("COUNT 1 SAMPLER random PER p1 p2 p3 p4 p5 p6 p7 p8", axes=20, rules=""))
    assert len({case[1:9] for case in picks(project)}) == 3**8


def test_a_parameter_that_follows_the_device_is_never_covered_for_one_kind_alone(project):
    rules = """
        gpu_sharding_param(m cc AS "device.cc")
        gpu_sharding_invalid(m WHEN "p0 == 3 and cc < 90")
    """
    mixed = {"FAKE_NVIDIA": nvidia(A100, H100)}
    project.configure(wide("STRENGTH 1 OVER cc", rules=rules, axes=9), **mixed)
    assert len(picks(project, **mixed)) == 2
    project.declare(wide("STRENGTH 1 OVER cc", rules=rules)).cmake(**mixed).failed("several kinds")


def test_few_valid_cases_among_many_combinations_work_as_a_small_matrix_does(project):
    ties = "".join(f'gpu_sharding_invalid(m WHEN "p{i} != p{i + 4}")\n' for i in range(26))
    project.configure(wide("RATIO 0.25", "COUNT 30", "RATIO 1", rules=ties))
    everything = picks(project, "L2")
    assert everything == {(start * 8)[:30] for start in itertools.product((1, 2, 3), repeat=4)}
    assert set().union(*(picks(project, round=number) for number in range(4))) == everything
    names = [case["name"] for case in listing(project)["cases"]]
    assert len(names) == 81 and names == sorted(names)
    assert len(project.registered(deselect="OFF", level="L0")) >= 81
    [matrix] = json.loads(project.tool("audit", "--json").ok().stdout)["matrices"]
    assert len(matrix["levels"]["L1"]["cases"]) == 51 and matrix["idle_rules"] == []


def test_a_list_of_every_case_has_the_plan_that_ctest_runs(project):
    rules = 'gpu_sharding_invalid(m WHEN "p0 == p1")'
    project.configure(wide("STRENGTH 2", "COUNT 30", rules=rules, axes=9))
    whole, short = (listing(project, "--shard=all/3", *f) for f in ([], ["--deselect-not-run"]))
    assert len(whole["cases"]) == 3**9
    assert [case for case in whole["cases"] if case["selected"]] == short["cases"]
    assert {key for key in whole if whole[key] != short[key]} == {"cases"}


def test_the_search_is_remembered_and_a_damaged_memory_changes_nothing(project):
    project.configure(wide("STRENGTH 2"))
    folder = project.build / "gpu-sharding/samples"
    expected = project.enabled()
    stamps = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    assert project.enabled(shard="all/2") >= expected and stamps
    assert stamps == {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    for path in stamps:
        path.write_bytes(path.read_bytes()[:-4] + b"\2\0\0\1")
    assert project.enabled() == expected
    shutil.rmtree(folder)
    folder.write_text("no folder")
    assert project.enabled() == expected


def test_variants_are_made_and_an_installed_tree_has_every_cases_files(project, tmp_path):
    project.write("v.c", "int main(void) { return A == B; }")
    for a, b in itertools.product("123", repeat=2):
        project.write(f"data/{a}{b}.txt", "")
    rules = """
        gpu_sharding_variants(m PARAMS p0 p1 SOURCES v.c DEFINITIONS A={p0} B={p1})
        gpu_sharding_install(DESTINATION tests)
    """
    matrix = "INPUTS data/{p5}{p9}.txt COMMAND {variant}"
    project.declare(wide("COUNT 2", rules=RULES + rules, matrix=matrix), "C")
    assert "6 variants: L0 needs 2" in project.cmake().ok().stdout
    project.make()
    project.run("cmake", "--install", project.build, "--prefix", tmp_path / "prefix").ok()
    assert len(list((tmp_path / "prefix").rglob("data/*.txt"))) == 9
    for seed in range(3):
        project.run("ctest", "--test-dir", tmp_path / "prefix/tests", seed=seed).ok()


def test_a_limit_on_how_many_flags_are_set_is_no_tangle(project):
    every = ", ".join(f"p{i}" for i in range(30))
    rules = f'gpu_sharding_invalid(m WHEN "len([p for p in ({every}) if p > 1]) > 2")'
    assert (
        f" {1 + 30 * 2 + 435 * 4:,} valid" in project.configure(wide("COUNT 5", rules=rules)).stdout
    )


TANGLE = " + ".join(f"p{i} * {4**i}" for i in range(30))


@pytest.mark.parametrize(
    "levels, rules, parts",
    [
        (["STRENGTH 2", "RATIO 1"], "", ["txt:42", "L1 would take", "m L1 STRENGTH 2)"]),
        (["RATIO 0.5"], "", ["txt:41", "L0 would list a pool", "STRENGTH, COUNT or BUDGET"]),
        (["COUNT 10000001"], "", ["txt:41", "L0 would take 10,000,001", "smaller share"]),
        (["BUDGET 1e9"], "", ["txt:41", "L0 would take", "smaller share"]),
        (["STRENGTH 5"], "", ["txt:41", "25,000,000 combinations of 5", "lower STRENGTH"]),
        (["COUNT 1"], 'mark(m WHEN "p0 == 1" INCLUDE L0)', ["INCLUDE marks"]),
        (["COUNT 1"], f'invalid(m WHEN "({TANGLE}) % 999983 == 1")', ["txt:44", "too tangled"]),
        (["COUNT 1"], 'invalid(m WHEN "p0 // (p1 + p7 + p28 - 9)")', ["txt:44", "p28=3", "zero"]),
        (["COUNT 1"], 'set(m WHEN "p0 + p1 > 6" TIMEOUT 5)', ["txt:44", "holds for no case"]),
    ],
)
def test_what_is_too_much_or_wrong_is_refused_with_its_place(project, levels, rules, parts):
    body = wide(*levels, rules=rules and f"gpu_sharding_{rules}")
    message = " ".join(project.declare(body).cmake().failed().stderr.split())
    assert [part for part in parts if part not in message] == [], message
