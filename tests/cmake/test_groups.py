"""Groups, options after the fact, and the options that came after the first release."""

import json
from collections import Counter

import pytest

SINGLES = """
foreach(i RANGE 1 200)
  gpu_sharding_add_test(NAME unit_${i} COMMAND true)
endforeach()
gpu_sharding_group(units MATCHING ^unit_)
"""
TWO = """
gpu_sharding_add_matrix(op_a COMMAND true {dtype} {m})
gpu_sharding_param(op_a dtype VALUES f16 f32 f64)
gpu_sharding_param(op_a m VALUES 1..10)
gpu_sharding_add_matrix(op_b COMMAND true {dtype} {x} {y})
gpu_sharding_param(op_b dtype VALUES f16 i8)
gpu_sharding_param(op_b x VALUES 1..3)
gpu_sharding_param(op_b y VALUES 1..3)
gpu_sharding_group(ops MATCHING ^op_)
"""


def level(project, name, **env):
    return project.enabled("-L", name, **env)


def test_a_group_takes_its_share_from_one_pool_and_its_rounds_reach_every_case(project):
    project.configure(
        SINGLES
        + """
        gpu_sharding_level(units L0 RATIO 0.1)
        gpu_sharding_level(units L1 RATIO 0.25)
    """
    )
    rounds = [level(project, "L0", round=i) for i in range(10)]
    assert {len(picks) for picks in rounds} == {20} and len(set().union(*rounds)) == 200
    assert rounds[0] < level(project, "L1") and len(level(project, "L1")) == 50
    explained = project.tool("explain", "unit_1").ok().stdout
    assert "the 20 sampled from a pool of 200 at ratio 0.1 of the group units" in explained


def test_a_members_own_level_wins_whichever_comes_first(project):
    project.configure(
        SINGLES
        + """
        gpu_sharding_level(unit_1 L0 RATIO 0)
        gpu_sharding_level(units L0 RATIO 0.5 SAMPLER random)
        gpu_sharding_level(unit_2 L0)
    """
    )
    picks = level(project, "L0")
    assert len(picks) == 99 + 1 and "unit_2" in picks and "unit_1" not in picks


def test_a_groups_sample_covers_each_members_values(project):
    project.configure(
        TWO
        + """
        gpu_sharding_level(ops L0 COUNT 13)
        gpu_sharding_level(ops L1 STRENGTH 2)
        gpu_sharding_level(ops L2 COUNT 1 PER dtype)
    """
    )
    values = {(n.split("/")[0], v) for n in level(project, "L0") for v in n.split("/")[1:]}
    assert len(values) == 3 + 10 + 2 + 3 + 3
    coverage = json.loads(project.tool("list", "--json").stdout)["coverage"]["L1"]
    assert coverage["pairs"] == coverage["possible_pairs"] and coverage["cases"] < 30 + 18
    dtypes = sorted(name.split("/")[1] for name in level(project, "L2"))
    assert dtypes == ["dtype=f16", "dtype=f32", "dtype=f64", "dtype=i8"]


def test_a_groups_rules_reach_every_member_without_warning_of_values_that_one_has(project):
    project.configure(
        TWO
        + """
        gpu_sharding_invalid(ops WHEN "dtype == 'f64'")
        gpu_sharding_mark(ops PARAM dtype VALUES i8 SKIP slow)
        gpu_sharding_set(ops WHEN "matrix == 'op_b'" LABELS second)
    """
    )
    kinds = Counter(" ".join(sorted(test.labels)) for test in project.registered().values())
    assert kinds == {
        "L0 L1 L2": 20,
        "skip_invalid": 10,
        "L0 L1 L2 second": 9,
        "second skip_marked": 9,
    }


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ("group(g MATCHING ^opp_a$)", ["matches the name of no matrix", "did you mean 'op_a'?"]),
        ("group(op_a MATCHING op)", ["the name 'op_a' is repeated"]),
        ("level(opz L0)", ["unknown matrix 'opz'", "did you mean 'ops'?"]),
        ("param(ops n VALUES 1)", ["ops is a group"]),
        ('invalid(ops WHEN "m > 1")', ["unknown name 'm'", "op_b has"]),
        ("mark(ops PARAM dtype VALUES f17 SKIP x)", ["dtype has no value 'f17'"]),
        ("""set(ops WHEN "dtype == 'f65'" GPUS 2)""", ["holds for no case", "did you mean 'f64'?"]),
        ('set(op_a WHEN "m > 10" GPUS 2)', ["holds for no case"]),
        ("set(op_a)", ["sets nothing"]),
        ("set(op_a GPU 2)", ["did you mean 'GPUS'?"]),
        ("set(op_a EXPECT_EXIT 127)", ["could not start"]),
        ("set(op_a EXPECT_EXIT any)", ["'any' is not an exit code"]),
        ("set(op_a CPUS 0)", ["a positive whole number"]),
        (
            "group(g MATCHING _a)\ngpu_sharding_level(g L0)\ngpu_sharding_level(ops L0)",
            ["op_a is in the groups g and ops"],
        ),
    ],
)
def test_a_mistake_stops_the_configure(project, calls, words):
    project.declare(f"{TWO}gpu_sharding_{calls}").cmake().failed(*words)


def test_the_last_set_wins_and_labels_add_up(project):
    project.configure("""
        gpu_sharding_set(m WHEN "n >= 2" GPUS 0 TIMEOUT 20 LABELS big ENVIRONMENT WHO=big{n})
        gpu_sharding_add_matrix(m TIMEOUT 10 LABELS own ENVIRONMENT WHO=own COMMAND ${REPORT} {n})
        gpu_sharding_param(m n VALUES 0..4)
        gpu_sharding_invalid(m WHEN "n == 0")
        gpu_sharding_set(m WHEN "12 // n == 4" GPUS 1 PERCENT 50 CPUS n)
        gpu_sharding_set(m LABELS last PROPERTIES RUN_SERIAL ON)
        gpu_sharding_set(m WHEN "n == 4" ARCH 80)
    """)
    tests = project.registered()
    assert tests["m/n=1"].labels == {"L0", "L1", "L2", "own", "last"}
    assert tests["m/n=4"].labels == {"skip_arch", "own", "big", "last"}
    assert [tests[f"m/n={n}"].properties["TIMEOUT"] for n in (1, 2, 3)] == [40, 50, 50]
    assert [tests[f"m/n={n}"].properties.get("PROCESSORS", 1) for n in (1, 2, 3)] == [1, 1, 3]
    seen = {r["env"]["WHO"]: r["env"].get("CUDA_VISIBLE_DEVICES") for r in project.reports()}
    assert seen == {"own": "0", "big2": None, "big3": "0"}


def test_ranks_can_be_set_for_some_cases_and_take_as_many_processors(project):
    project.configure("""
        gpu_sharding_add_matrix(m GPUS 0 COMMAND ${REPORT} {n} {ranks})
        gpu_sharding_param(m n VALUES 1 3)
        gpu_sharding_set(m WHEN "n > 1" RANKS n)
    """)
    assert sorted(r["args"] for r in project.reports()) == [["1", "1"]] + [["3", "3"]] * 3
    assert project.registered()["m/n=3"].properties["PROCESSORS"] == 3


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("options", "verdicts"),
    [
        (
            "SKIP_MATCH ^no.device FAIL_MATCH ERROR",
            {
                "echo no device": "Skipped",
                "echo no device; exit 1": "Skipped",
                "echo no device; echo ERROR": "Failed",
                "echo no device; kill -SEGV $$": "Failed",
                "echo no device; no-such-program": "Failed",
                "echo fine": "Passed",
                "exit 1": "Failed",
            },
        ),
        (
            "EXPECT_EXIT 2 77 PASS_MATCH usage",
            {
                "echo usage; exit 2": "Passed",
                "echo usage; exit 77": "Passed",
                "echo usage; exit 3": "Failed",
                "echo usage": "Failed",
                "exit 2": "Failed",
            },
        ),
        (
            "EXPECT_EXIT nonzero",
            {
                "exit 1": "Passed",
                "exit 255": "Passed",
                "exit 0": "Failed",
                "exit 77": "Skipped",
                "no-such-program": "Failed",
                "kill -ABRT $$": "Failed",
                "sh -c 'kill -SEGV $$'; exit $?": "Failed",
            },
        ),
    ],
)
def test_skips_by_output_and_negative_tests(project, options, verdicts):
    calls = [
        f"gpu_sharding_add_test(NAME t{i} {options} COMMAND sh -c [[{script}]])"
        for i, script in enumerate(verdicts)
    ]
    project.configure("\n".join(calls))
    expected = {f"t{i}": verdict for i, verdict in enumerate(verdicts.values())}
    assert project.ctest().verdicts == expected
    assert {c["name"]: c["verdict"].capitalize() for c in project.merged()["cases"]} == expected


def test_a_new_keyword_stays_the_value_that_it_was_in_the_first_release(project):
    result = (
        project.declare("""
        gpu_sharding_add_matrix(CPUS LABELS x SKIP_MATCH FAIL_MATCH EXPECT_EXIT
                                COMMAND ${REPORT} CPUS 4 {'SKIP_MATCH'} CPUSS EXPECT_EXITS)
    """)
        .cmake()
        .ok()
    )
    warnings = " ".join(result.stderr.split())
    assert warnings.count("is taken as a value") == 2
    assert "for the option, write CPUS before COMMAND; for an argument, write {'CPUS'}" in warnings
    assert project.reports()[0]["args"] == ["CPUS", "4", "SKIP_MATCH", "CPUSS", "EXPECT_EXITS"]
    assert {"x", "SKIP_MATCH"} < project.registered()["CPUS"].labels


def test_a_new_keyword_counts_after_one_value_and_in_defaults(project):
    project.configure("""
        gpu_sharding_defaults(LABELS all CPUS 3)
        gpu_sharding_add_test(NAME a COMMAND true TIMEOUT 5 CPUS 2)
        gpu_sharding_add_test(NAME b ARCH 90 EXPECT_EXIT 1 COMMAND false)
    """)
    tests = project.registered()
    assert [tests[name].properties["PROCESSORS"] for name in "ab"] == [2, 3]
    assert project.ctest().ok().verdicts == {"a": "Passed", "b": "Passed"}


def test_what_add_test_takes_to_mean_nothing_is_accepted(project):
    project.configure("""
        gpu_sharding_add_test(NAME a CONFIGURATIONS ${none} COMMAND true
                              PROPERTIES DISABLED OFF WILL_FAIL FALSE)
        gpu_sharding_add_test(NAME b COMMAND true CONFIGURATIONS "")
    """)
    assert project.ctest().ok().verdicts == {"a": "Passed", "b": "Passed"}
    project.declare("gpu_sharding_add_test(NAME a COMMAND false PROPERTIES WILL_FAIL $<1:ON>)")
    project.cmake().ok()
    project.ctest().failed("WILL_FAIL can let a case pass")


def test_single_tests_do_not_crowd_the_other_members_out_of_a_groups_share(project):
    result = project.configure("""
        foreach(i RANGE 1 30)
          gpu_sharding_add_test(NAME single${i} COMMAND true)
        endforeach()
        foreach(i RANGE 1 170)
          add_test(t${i} true)
        endforeach()
        gpu_sharding_adopt(own)
        gpu_sharding_group(all MATCHING .)
        gpu_sharding_level(all L0 RATIO 0.1)
    """)
    assert "the share of the group all is settled when ctest lists its cases" in result.stdout
    for seed in range(3):
        picks = Counter(name[0] for name in level(project, "L0", seed=seed))
        assert picks["s"] + picks["t"] == 20 and 1 <= picks["s"] <= 8
