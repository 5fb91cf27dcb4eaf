import itertools
import json

import pytest

pytestmark = pytest.mark.once


def matrix(share, axes, first="1..4", rules=""):
    return f"""
        gpu_sharding_add_matrix(m COMMAND true)
        gpu_sharding_param(m p0 VALUES {first})
        foreach(i RANGE 1 {axes - 1})
          gpu_sharding_param(m p${{i}} VALUES 1..3)
        endforeach()
        gpu_sharding_level(m L0 {share})
        gpu_sharding_level(m L1 RATIO 0)
        gpu_sharding_level(m L2 RATIO 0)
        {rules}
    """


def saved_list(project, **env):
    return project.tool("list", "--json", "--deselect-not-run", level="L0", **env).ok().stdout


def picks(project, *names, **env):
    cases = (case["parameters"] for case in json.loads(saved_list(project, **env))["cases"])
    return [tuple(case[name] for name in names or case) for case in cases]


def pairs(cases):
    return {pair for case in cases for pair in itertools.combinations(enumerate(case), 2)}


@pytest.mark.parametrize("axes", [5, 10, 20])
@pytest.mark.parametrize("share", ["STRENGTH 2", "COUNT 29", "BUDGET 20", "COUNT 9 SAMPLER random"])
def test_kept_picks_survive_a_new_value_and_a_new_rule(project, share, axes):
    project.configure(matrix(share, axes))
    before = set(picks(project))
    saved = project.write("saved.json", saved_list(project))
    project.configure(matrix(share, axes, "0..4", 'gpu_sharding_invalid(m WHEN "p1 == p2 == 1")'))
    still_valid = {case for case in before if case[1:3] != (1, 1)}
    for env in ({}, {"round": 3, "seed": 7}):
        after = set(picks(project, keep=saved, **env))
        assert after & before == still_valid
        if share == "STRENGTH 2":
            assert len(pairs(after)) == 15 * (axes - 1) + 9 * (axes - 1) * (axes - 2) // 2 - 1
        else:
            assert len(after) == len(before)


def test_a_smaller_share_takes_only_kept_picks(project):
    project.configure(matrix("COUNT 29", 5))
    before = set(picks(project))
    saved = project.write("saved.json", saved_list(project))
    project.configure(matrix("COUNT 10", 5))
    after = set(picks(project, keep=saved))
    assert len(after) == 10 and after < before
    assert "keeping 10 of the 29 picks" in project.ctest("-N", keep=saved).ok().stderr
    assert "removes 19 cases" in project.tool("audit", "--against", saved, keep=saved).ok().stdout


def test_shards_with_other_kept_picks_do_not_merge(project):
    project.configure(matrix("COUNT 9", 5))
    saved = project.write("saved.json", saved_list(project, seed=1))
    project.ctest(shard="1/2", run="r", keep=saved).ok()
    project.ctest(shard="2/2", run="r").ok()
    project.merge().failed("GPU_SHARDING_KEEP")


@pytest.mark.parametrize("text", [None, "", "{}", '{"version": 2, "cases": []}', "m/p0=1"])
def test_a_file_that_is_no_saved_list_stops_the_run(project, text):
    project.configure(matrix("COUNT 9", 5))
    if text is not None:
        project.write("saved.json", text)
    project.ctest(keep="saved.json").failed("GPU_SHARDING_KEEP=saved.json")


ROWS = [row for row in itertools.product((1, 2, 3), repeat=4) if row[:2] != (1, 1)]
TABLE = f"gpu_sharding_param(m a b c d VALUES {' '.join(str(v) for row in ROWS for v in row)})"


@pytest.mark.parametrize("axes", [2, 7, 20])
@pytest.mark.parametrize("share", ["STRENGTH 2", "COUNT 12", "BUDGET 16"])
def test_over_covers_the_columns_of_a_table(project, share, axes):
    summary = project.configure(matrix(f"{share} OVER a b c d", axes, rules=TABLE)).stdout
    cases = picks(project, "a", "b", "c", "d")
    assert pairs(cases) == pairs(ROWS) and len(cases) <= 16
    assert f"L0 runs {len(cases)} cases, covering 53 of 53 pairs" in summary


@pytest.mark.parametrize("axes", [4, 20])
def test_over_takes_derived_parameters_and_follows_per(project, axes):
    derived = 'gpu_sharding_param(m sum AS "p1 + p2")'
    project.configure(matrix("STRENGTH 2 PER p0 OVER sum p3", axes, rules=derived))
    cases = [(p0, p1 + p2, p3) for p0, p1, p2, p3 in picks(project, "p0", "p1", "p2", "p3")]
    assert sorted(cases) == list(itertools.product(range(1, 5), range(2, 7), range(1, 4)))


def test_a_parameter_called_over_can_still_end_per(project):
    project.configure(
        matrix("PER p0 OVER COUNT 1", 2, rules="gpu_sharding_param(m OVER VALUES 1 2)")
    )
    assert len(picks(project)) == 8


@pytest.mark.parametrize(
    "share, message",
    [("COUNT 1 OVER p9", "unknown parameter 'p9'"), ("OVER p0 SAMPLER random", "OVER needs the")],
)
def test_a_mistake_in_over_stops_the_configure(project, share, message):
    project.declare(matrix(share, 2)).cmake().failed("txt:15", message)
