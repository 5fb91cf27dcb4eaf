import itertools
import json
import math
from collections import Counter

import pytest
from harness import DEV_BUILD, ROOT, SANITIZED_BUILD, require

pytestmark = pytest.mark.once

REAL = (ROOT / "examples/blockscaled/CMakeLists.txt").read_text()
REAL = REAL[REAL.index("gpu_sharding_add_matrix") : REAL.index("gpu_sharding_level")]


def grid(*sizes):
    axes = (f"gpu_sharding_param(gemm p{i} VALUES 1..{size})\n" for i, size in enumerate(sizes))
    return "gpu_sharding_add_matrix(gemm COMMAND true)\n" + "".join(axes)


def declare(project, matrix, *levels):
    rules = (f"gpu_sharding_level(gemm L{i} {rule})\n" for i, rule in enumerate(levels))
    return project.configure(matrix + "".join(rules), target_cc=100)


def listing(project, **settings):
    return json.loads(
        project.tool("list", "--json", "--deselect-not-run", target_cc=100, **settings).ok().stdout
    )


def picks(project, level="L0", **settings):
    """Each case as a text for each axis. In the real matrix, the three types are one."""
    names = (case["name"] for case in listing(project, level=level, **settings)["cases"])
    return {tuple(n.replace("/c=", ",").replace("/sf=", ",").split("/")[1:]) for n in names}


def tuples(cases, strength):
    return {part for case in cases for part in itertools.combinations(case, strength)}


@pytest.mark.parametrize("strength, occurring, most", [(2, 259, 22), (3, 1468, 72)])
def test_a_strength_covers_the_real_matrix_with_no_more_cases_than_pict(
    project, strength, occurring, most
):
    declare(project, REAL, f"STRENGTH {strength}")
    for seed in (0, 1):
        chosen = picks(project, seed=seed)
        assert len(tuples(chosen, strength)) == occurring and len(chosen) <= most


def test_a_count_covers_values_then_pairs_then_triples(project):
    declare(project, REAL, "COUNT 5")
    assert len(picks(project)) == 5 and tuples(picks(project), 1) == tuples(picks(project, "L1"), 1)
    declare(project, REAL, "COUNT 22")
    assert len(picks(project)) == 22 and len(tuples(picks(project), 2)) == 259
    declare(project, REAL, "RATIO 0.05")
    assert len(tuples(picks(project), 3)) > 1460
    assert picks(project) != picks(project, seed=1) and picks(project) == picks(project)


@pytest.mark.parametrize(
    "shape, pict", [((3, 3, 3, 3), 12), ((2,) * 9 + (3,), 10), ((8, 6, 5, 4, 4, 3, 2, 2), 48)]
)
def test_all_pairs_of_a_plain_grid_take_no_more_cases_than_pict(project, shape, pict):
    declare(project, grid(*shape), "STRENGTH 2")
    chosen = picks(project)
    assert len(tuples(chosen, 2)) == sum(a * b for a, b in itertools.combinations(shape, 2))
    assert len(chosen) <= pict


def test_cases_that_run_anyway_count_as_covered(project):
    declare(
        project,
        grid(4, 4, 4) + 'gpu_sharding_mark(gemm WHEN "p0 == p1 == p2 < 4" INCLUDE L0)\n',
        "COUNT 1",
    )
    assert ("p0=4", "p1=4", "p2=4") in picks(project) and len(picks(project)) == 4


@pytest.mark.parametrize(
    "levels",
    [
        ("RATIO 0.02", "RATIO 0.05", "RATIO 0.5"),
        ('RATIO 0.05 FILTER "vec == 32"', "RATIO 0.05", "COUNT 100"),
        ("STRENGTH 1", "STRENGTH 2", "COUNT 30"),
        ("BUDGET 30", "BUDGET 90", "RATIO 0.2"),
        ("RATIO 0.01 PER tile", "RATIO 0.1 PER tile", "RATIO 0.3"),
    ],
)
def test_a_level_keeps_the_picks_of_those_that_it_contains(project, levels):
    for order in ((0, 1, 2), (2, 0, 1)):
        declare(project, REAL, *(levels[i] for i in order))
        small, middle, large = (picks(project, f"L{order.index(i)}") for i in range(3))
        assert small and small < middle < large


@pytest.mark.parametrize(
    "rule", ["RATIO 0.15", "RATIO 0.15 SAMPLER random", "RATIO 0.15 PER p0", "COUNT 16"]
)
def test_any_rounds_in_a_row_run_the_whole_pool(project, rule):
    declare(project, grid(3, 5, 7), rule)
    rounds = [picks(project, round=number) for number in range(-3, 10)]
    assert len({len(chosen) for chosen in rounds}) == 1
    for first in range(len(rounds) - 6):
        assert len(set().union(*rounds[first : first + 7])) == 105


def test_twenty_rounds_run_the_real_matrix_and_each_covers_nearly_every_pair(project):
    declare(project, REAL, "RATIO 0.05")
    rounds = [picks(project, round=number) for number in range(1000, 1020)]
    assert len(set().union(*rounds)) == 1440
    assert min(len(tuples(chosen, 2)) for chosen in rounds) >= 255


def test_many_small_slices_still_partition_the_pool(project):
    declare(project, grid(5, 5, 4), "COUNT 2")
    assert len(set().union(*(picks(project, round=number) for number in range(50)))) == 100


def test_the_share_applies_within_each_group(project):
    declare(project, REAL, "COUNT 2 PER ab m", "RATIO 0.01 PER vec")
    valid = picks(project, "L2")
    groups = Counter((case[1][:7], case[0][:9]) for case in picks(project))
    assert groups == dict.fromkeys({(case[1][:7], case[0][:9]) for case in valid}, 2)
    sizes = Counter(case[2] for case in valid)
    assert Counter(case[2] for case in picks(project, "L1")) == {
        vec: math.ceil(size / 100) for vec, size in sizes.items()
    }


@pytest.mark.parametrize("sampler, pairs", [("covering", 259), ("random", 150)])
def test_a_budget_is_spent_and_never_exceeded(project, sampler, pairs):
    declare(project, REAL, f"BUDGET 80 SAMPLER {sampler}")
    level = listing(project)["coverage"]["L0"]
    assert (
        78.9 < level["seconds"] <= 80 and len(tuples(picks(project), 2)) == level["pairs"] >= pairs
    )


def test_coverage_is_in_the_summary_and_the_list(project):
    line = "L0 runs 2 cases, covering 6 of 26 pairs, in about 2 s"
    assert line in declare(project, grid(2, 3, 4), "COUNT 2").stdout
    assert line in project.tool("list").stdout
    assert (
        "2 sampled from a pool of 24 at count 2"
        in project.tool("explain", "gemm/p0=1/p1=1/p2=1").stdout
    )


@pytest.mark.parametrize(
    "rule, message",
    [
        ("COUNT 0.5", "for a share, use RATIO"),
        ("COUNT 1 RATIO 1", "exclude each other"),
        ("STRENGTH 9", "from 1 to 6"),
        ("BUDGET 10m", "seconds"),
        ("COUNT 1 PER p9", "unknown parameter 'p9'"),
        ("SAMPLER rnadom", "did you mean 'random'?"),
        ("STRENGTH 2 SAMPLER random", "needs the covering sampler"),
    ],
)
def test_a_mistake_stops_the_configure(project, rule, message):
    project.declare(f"{grid(2)}gpu_sharding_level(gemm L0 {rule})").cmake().failed(
        "txt:12", message
    )


@pytest.mark.slow
def test_gcc_and_clang_builds_make_the_same_plan(project):
    tools = [build / "bin/gpu-sharding" for build in (DEV_BUILD, SANITIZED_BUILD)]
    require(all(tool.exists() for tool in tools), "./scripts/test sanitize")
    by_clang = [b"clang version" in tool.read_bytes() for tool in tools]
    require(by_clang == [False, True], "a dev preset that was built with GCC")
    declare(project, REAL, "STRENGTH 2", "BUDGET 99.5 PER vec", "RATIO 0.3")
    flags = [
        "list",
        "--json",
        "--test-dir=build",
        "--device=B200",
        "--shard=all/7",
        "--round=2",
        "--random-seed=5",
    ]
    expected = project.tool(*flags).ok().stdout
    assert all(project.run(tool, *flags).ok().stdout == expected for tool in tools)


@pytest.mark.parametrize("lower", ["STRENGTH 1", "BUDGET 3"])
def test_rounds_run_the_whole_pool_above_a_level_that_picks_anew_each_round(project, lower):
    declare(project, grid(4, 4), lower, "RATIO 0.5")
    rounds = [picks(project, "L1", round=number) for number in range(5)]
    assert [len(a | b) for a, b in itertools.pairwise(rounds)] == [16] * 4
    assert picks(project, round=1) != picks(project) <= rounds[0]


def test_a_budget_that_fits_no_case_and_timings_that_match_none_are_told(project):
    project.write("t.json", '{"version": 1, "seconds": [["old/a=1", 50]]}')
    declare(project, grid(4, 4), "BUDGET 5")
    for result in (project.ctest("-N", timings="t.json"), project.cmake(timings="t.json")):
        assert "L0 runs no case of gemm, because none fits its BUDGET" in result.text
        assert "GPU_SHARDING_TIMINGS has none of the cases" in result.text
