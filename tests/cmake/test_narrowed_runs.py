"""GPU_SHARDING_WHERE and GPU_SHARDING_BUDGET, which narrow one run."""

import itertools
import json

import pytest
from harness import H100, nvidia

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

SUITE = """
    gpu_sharding_add_matrix(gemm COST 10 COMMAND true {dtype} {m} {tile})
    gpu_sharding_param(gemm dtype VALUES f8 f16 f32)
    gpu_sharding_param(gemm m VALUES 1 2 3)
    gpu_sharding_param(gemm tile VALUES 8 16 32)
    gpu_sharding_param(gemm bytes AS "m * bits(dtype) // 8")
    gpu_sharding_add_matrix(scan COST 10 COMMAND true {dtype})
    gpu_sharding_param(scan dtype VALUES f16 i8)
"""


def listed(project, *arguments, **env):
    return json.loads(project.tool("list", "--json", *arguments, **env).ok().stdout)["cases"]


def chosen(project, *arguments, **env):
    return [case for case in listed(project, *arguments, **env) if case["selected"]]


@pytest.mark.parametrize(
    "where, count",
    [("dtype == 'f16'", 10), ("m > 0", 27), ("bytes == 12", 3), ("matrix == 'scan'", 2)],
)
def test_where_runs_the_cases_of_the_matrices_that_have_its_names(project, where, count):
    project.configure(SUITE)
    runs = [project.ctest(where=where, shard=f"{k}/2").ok().verdicts for k in (1, 2)]
    assert sorted(map(len, runs)) == [count // 2, count - count // 2]
    assert f"where {where}" in project.merge().ok().stdout
    assert {c["skip"] for c in listed(project, "--where", where)} == {None, "skip_where"}


def test_where_narrows_a_sample_and_does_not_draw_another(project):
    project.configure(SUITE + "gpu_sharding_level(gemm L0 RATIO 0.3)")
    usual = project.enabled("-L", "L0")
    assert project.enabled("-L", "L0", where="m == 2") == {n for n in usual if "m=2" in n}
    said = project.ctest(where="m == 2 and tile == 8 and dtype == 'f8'", seed=3).ok().stderr
    assert said == "GpuSharding: GPU_SHARDING_WHERE leaves out what lacks one of its names: scan\n"


@pytest.mark.parametrize(
    "setting, message",
    [
        ({"where": "dtpye == 'f8'"}, "did you mean 'dtype'"),
        ({"where": "m == 1 and dtype == f8"}, "write it in quotes"),
        ({"where": "m == 1 or i == 1"}, "no one matrix has all"),
        ({"where": "m =="}, "GPU_SHARDING_WHERE"),
        ({"where": "m < 'x'"}, "GPU_SHARDING_WHERE"),
        ({"where": "m == 9"}, "30 left out by GPU_SHARDING_WHERE"),
        ({"budget": "soon"}, "90s, 15min or 2h"),
        ({"budget": "0s"}, "not a positive time"),
        ({"budget": "5s"}, "no GPU case fits into 5 s"),
    ],
)
def test_a_setting_that_is_wrong_or_leaves_nothing_fails(project, setting, message):
    other = "gpu_sharding_add_matrix(a COST 10 COMMAND true {i})\ngpu_sharding_param(a i VALUES 1)"
    project.configure(SUITE + other)
    project.ctest("--output-on-failure", **setting).failed(message)
    project.merge().failed()


def test_shards_with_different_settings_do_not_merge(project):
    project.configure(SUITE)
    project.ctest(shard="1/2", budget="1min").ok()
    project.ctest(shard="2/2", where="m == 1").ok()
    project.merge().failed("GPU_SHARDING_BUDGET", "GPU_SHARDING_WHERE")


def test_a_budget_covers_every_matrix_then_every_value_then_pairs(project):
    project.configure(SUITE)
    assert {case["matrix"] for case in chosen(project, budget="25s")} == {"gemm", "scan"}
    five = chosen(project, budget="55s")
    assert len({(c["matrix"], *value) for c in five for value in c["parameters"].items()}) == 11
    pairs = {
        pair
        for case in chosen(project, budget="2.25min")
        for pair in itertools.combinations(case["parameters"].items(), 2)
    }
    assert len(pairs) == 27
    assert {case["skip"] for case in listed(project, budget="1h")} == {None}
    assert "skip_budget" in project.tool("explain", "gemm/dtype=f8/m=1/tile=8", budget="11s").text


def test_a_budget_is_for_each_shard_on_its_devices(project):
    project.env["FAKE_NVIDIA"] = nvidia(H100, H100)
    project.configure(SUITE)
    for shard in ("1/3", "2/3", "3/3"):
        assert len(project.ctest("-j2", budget="35s", shard=shard).ok().verdicts) == 6
    assert "18 passed" in project.merge().ok().stdout


@pytest.mark.parametrize(
    "option, count",
    [
        ("GPUS 2", 3),
        ("PERCENT 50", 12),
        ("PROPERTIES RUN_SERIAL ON", 3),
        ("PROPERTIES RESOURCE_LOCK x", 3),
    ],
)
def test_a_budget_knows_how_cases_share_the_devices(project, option, count):
    project.env["FAKE_NVIDIA"] = nvidia(H100, H100)
    project.configure(f"gpu_sharding_defaults({option})" + SUITE)
    assert len(chosen(project, budget="35s")) == count


def test_a_budget_is_spent_on_what_the_filters_ask_for(project):
    project.configure(SUITE + 'gpu_sharding_level(gemm L0 FILTER "m == 3")')
    for filters in (["-L", "L0"], ["-R", "m=3"]):
        names = project.ctest(*filters, budget="75s").ok().verdicts
        assert len(names) == 7
        assert all("m=3" in name or "scan" in name for name in names)
        project.merge().ok()


def test_a_budget_keeps_included_and_tied_cases(project):
    project.configure(f"""{SUITE}
        gpu_sharding_mark(gemm WHEN "(dtype, m, tile) == ('f8', 2, 16)" INCLUDE L0)
        foreach(name first second third)
          add_test(NAME ${{name}} COMMAND true)
        endforeach()
        set_tests_properties(second PROPERTIES DEPENDS first)
        set_tests_properties(third PROPERTIES COST 100)
        gpu_sharding_adopt(all)
    """)
    assert set(project.ctest(budget="15s").ok().verdicts) == {
        "gemm/dtype=f8/m=2/tile=16",
        "first",
        "second",
    }
    assert set(project.ctest(where="name == 'second'").ok().verdicts) == {"first", "second"}


def test_where_needs_no_device_for_the_cases_that_it_leaves_out(project):
    project.env["FAKE_NVIDIA"] = nvidia()
    project.configure(SUITE + "gpu_sharding_add_test(NAME host GPUS 0 COMMAND true)")
    assert list(project.ctest(where="matrix == 'host'", deselect="ON").ok().verdicts) == ["host"]
    project.merge().ok()
    project.ctest(where="matrix != 'scan'").failed("no_device")
