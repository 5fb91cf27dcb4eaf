"""Adopted tests that need each other, across shards and levels."""

import pytest
from harness import Project

USERS = """
foreach(i RANGE 1 8)
  add_test(user${i} true)
  set_tests_properties(user${i} PROPERTIES FIXTURES_REQUIRED f)
  add_test(free${i} true)
endforeach()
gpu_sharding_adopt(all)
"""


@pytest.mark.parametrize(
    ("tests", "needer", "needed"),
    [
        (
            """
            add_test(early true)
            add_test(outer true)
            add_test(inner true)
            set_tests_properties(outer PROPERTIES FIXTURES_SETUP g DEPENDS early)
            set_tests_properties(inner PROPERTIES FIXTURES_SETUP f FIXTURES_REQUIRED g)
            """,
            "outer",
            "early",
        ),
        (
            """
            add_test(check true)
            set_tests_properties(check PROPERTIES FIXTURES_CLEANUP f DEPENDS user5)
            """,
            "check",
            "user5",
        ),
    ],
)
def test_a_fixture_never_runs_without_what_it_depends_on(project, tests, needer, needed):
    project.configure(tests + USERS)
    shards = [project.ctest(shard=f"{i}/4").ok().verdicts for i in range(1, 5)]
    assert [needed in shard for shard in shards if needer in shard] == [True]


def test_a_fixture_pulls_no_test_into_a_level_that_its_filter_leaves_out(project):
    project.configure("""
        add_test(a_perf true)
        add_test(set_up true)
        add_test(only_for_perf true)
        add_test(unit true)
        set_tests_properties(set_up PROPERTIES FIXTURES_SETUP f)
        set_tests_properties(only_for_perf PROPERTIES FIXTURES_SETUP g)
        set_tests_properties(a_perf PROPERTIES FIXTURES_REQUIRED "f;g")
        set_tests_properties(unit PROPERTIES FIXTURES_REQUIRED f)
        gpu_sharding_adopt(all)
        gpu_sharding_level(all L0 FILTER "name != 'a_perf'")
    """)
    assert set(project.ctest("-L", "L0").ok().verdicts) == {"set_up", "only_for_perf", "unit"}
    shards = [project.ctest("-L", "L1", shard=f"{i}/3").ok().verdicts for i in (1, 2, 3)]
    assert all("a_perf" in shard for shard in shards if "only_for_perf" in shard)


@pytest.mark.parametrize("plain", ["first", "second"])
def test_depends_between_an_adopted_and_a_plain_test_is_reported(project, plain):
    project.configure(f"""
        add_test(first true)
        add_test(second true)
        set_tests_properties(second PROPERTIES DEPENDS first)
        gpu_sharding_adopt(all EXCEPT {plain})
    """)
    assert f"second DEPENDS on first, but {plain} is not adopted" in project.ctest().ok().stderr


@pytest.mark.parametrize("first_is_rerun", [False, True])
def test_a_fixture_that_failed_in_one_shard_is_not_mended_by_another(project, first_is_rerun):
    project.configure(
        """
        add_test(down sh -c "test -z \\"$BROKEN\\"")
        set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)
    """
        + USERS.replace("user${i} true", 'user${i} sh -c "test -z \\"$FLAKE\\""')
    )
    other = Project(project.folder, build="other")
    other.cmake().ok()
    project.ctest(shard="1/2", run="r", BROKEN="1").failed("down")
    if first_is_rerun:
        project.ctest("--rerun-failed", shard="1/2", run="r", BROKEN="1").failed("down")
        other.ctest(shard="2/2", run="r").ok()
    else:
        other.ctest(shard="2/2", run="r", FLAKE="1").failed()
        other.ctest("--rerun-failed", shard="2/2", run="r").ok()
    project.merge(other.results).failed("down")
    project.ctest("--rerun-failed", shard="1/2", run="r").ok()
    project.merge(other.results).ok()
