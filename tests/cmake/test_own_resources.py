"""GpuSharding beside a project's own resource scheme."""

import json
from collections import Counter

import pytest
from harness import H100, nvidia
from presets import CTEST

# It fails if another case has its GPU at the same time.
EXCLUSIVE = 'sh -c "mkdir $ENV{REPORTS}/gpu$CUDA_VISIBLE_DEVICES && sleep 0.1 && rmdir $ENV{REPORTS}/gpu$CUDA_VISIBLE_DEVICES"'  # noqa: E501
CASES = f"""
gpu_sharding_add_matrix(m COMMAND {EXCLUSIVE} {{n}})
gpu_sharding_param(m n VALUES 1..8)
gpu_sharding_add_test(NAME pair GPUS 2 COMMAND ${{REPORT}} pair)
"""


@pytest.fixture(autouse=True)
def four_gpus(project):
    project.env["FAKE_NVIDIA"] = nvidia(*[H100] * 4)


def spec(project, **types):
    text = json.dumps({"version": {"major": 1, "minor": 0}, "local": [types]})
    return project.write("spec.json", text)


def resources(report):
    return {k: v for k, v in report["env"].items() if k.startswith("CTEST_RESOURCE_GROUP_")}


def by_argument(reports):
    return {report["args"][0]: report for report in reports}


def test_a_case_finds_ids_that_it_can_see_and_so_does_its_reproducing_line(project):
    project.configure("""
        gpu_sharding_add_matrix(m GPUS 2 COMMAND ${REPORT} {n})
        gpu_sharding_param(m n VALUES 1 2)
        gpu_sharding_add_test(NAME ranks RANKS 2 ENVIRONMENT CUDA_VISIBLE_DEVICES={rank}
                              COMMAND ${REPORT})
        gpu_sharding_add_test(NAME fails PERCENT 50 COMMAND false)
    """)
    reports = project.reports("-j4", "-E", "fails", CUDA_VISIBLE_DEVICES="3,2,1,0")
    assert len({report["env"]["CUDA_VISIBLE_DEVICES"] for report in reports}) == 4
    for report in reports:
        last = report["env"]["CUDA_VISIBLE_DEVICES"].count(",")
        assert resources(report)["CTEST_RESOURCE_GROUP_0_GPUS"] == "id:0,slots:100"
        assert resources(report)["CTEST_RESOURCE_GROUP_1_GPUS"] == f"id:{last},slots:100"
    only = spec(project, gpus=[{"id": "2", "slots": 100}])
    result = project.ctest("-R", "fails", "--output-on-failure", "--resource-spec-file", only)
    result.failed("CTEST_RESOURCE_GROUP_0_GPUS=id:0,slots:50 CUDA_VISIBLE_DEVICES=2 false")


@pytest.mark.parametrize("groups", ["cpu:4", "3,cudagpu:1", "5,gpus:100", "gpus:1,cpu:1"])
@pytest.mark.parametrize("adoption", ["", "gpu_sharding_adopt(all)"])
def test_tests_that_ask_for_what_we_lack_run_as_without_a_spec(project, groups, adoption):
    project.configure(f"""
        add_test(NAME own COMMAND ${{REPORT}} own)
        set_tests_properties(own PROPERTIES RESOURCE_GROUPS {groups})
        {adoption}
        {CASES}
    """)
    reports = by_argument(project.reports("-j8"))
    assert resources(reports["own"]) == {} and "CUDA_VISIBLE_DEVICES" not in reports["own"]["env"]
    assert len(set(reports["pair"]["env"]["CUDA_VISIBLE_DEVICES"].split(","))) == 2
    assert "RESOURCE_GROUPS" in project.registered()["own"].properties
    project.merge().ok()


@pytest.mark.parametrize("given_by", ["flag", "variable"])
def test_a_spec_of_another_form_serves_its_own_tests_and_ours_still_run(project, given_by):
    path = spec(project, cards=[{"id": "7"}], gpus=[{"id": "0"}])
    if CTEST <= (3, 25):
        path.write_text("// Older releases of CTest allow a comment.\n" + path.read_text())
    project.configure(f"""
        {f"set(CTEST_RESOURCE_SPEC_FILE {path})" if given_by == "variable" else ""}
        add_test(NAME own COMMAND ${{REPORT}} own)
        add_test(NAME adopted COMMAND ${{REPORT}} adopted)
        set_tests_properties(own PROPERTIES RESOURCE_GROUPS cards:1)
        gpu_sharding_adopt(all)
        {CASES}
    """)
    arguments = ["--resource-spec-file", path] if given_by == "flag" else []
    reports = by_argument(project.reports("-j8", *arguments))
    assert resources(reports["own"])["CTEST_RESOURCE_GROUP_0_CARDS"] == "id:7,slots:1"
    assert "CUDA_VISIBLE_DEVICES" in reports["adopted"]["env"]
    assert project.ctest("-N", *arguments).ok().stderr.count("has no gpus with 100 slots") == 1


def test_cases_that_take_turns_by_locks_still_share_a_gpu_by_their_percent(project):
    project.configure("""
        add_test(own true)
        set_tests_properties(own PROPERTIES RESOURCE_GROUPS cpu:4)
        gpu_sharding_add_matrix(m PERCENT 50 COMMAND true {n})
        gpu_sharding_param(m n VALUES 1..8)
    """)
    tests = [test for name, test in project.registered().items() if name != "own"]
    locks = [lock for test in tests for lock in test.properties["RESOURCE_LOCK"]]
    assert len(locks) == len(set(locks)) == 4 * 4


@pytest.mark.parametrize("adoption", ["", "gpu_sharding_adopt(all)"])
def test_a_spec_that_a_test_generates_is_left_to_the_tests_that_require_it(project, adoption):
    """This is the scheme of rapids-cmake."""
    source = spec(project, gpus=[{"id": "1", "slots": 100}])
    project.configure(f"""
        add_test(NAME generate COMMAND cp {source} generated.json)
        set_tests_properties(generate PROPERTIES FIXTURES_SETUP resource_spec
                             GENERATED_RESOURCE_SPEC_FILE ${{CMAKE_BINARY_DIR}}/generated.json)
        foreach(n 1 2 3)
          add_test(NAME own${{n}} COMMAND ${{REPORT}} own)
          set_tests_properties(own${{n}} PROPERTIES RESOURCE_GROUPS 1,gpus:50
                               FIXTURES_REQUIRED resource_spec)
        endforeach()
        {adoption}
        {CASES}
    """)
    generates = CTEST >= (3, 28)
    reports = [r for i in (1, 2, 3) for r in project.reports("-j8", shard=f"{i}/3")]
    own = [resources(r).get("CTEST_RESOURCE_GROUP_0_GPUS") for r in reports if r["args"] == ["own"]]
    assert set(own) == {"id:1,slots:50" if generates else None}
    assert len(own) == (3 if adoption else 9)
    project.merge().ok()


@pytest.mark.once
def test_a_test_program_is_listed_with_the_devices_that_its_cases_get(project):
    project.write(
        "each.cpp",
        """
        #include <gtest/gtest.h>
        int devices() { return (std::string(getenv("CUDA_VISIBLE_DEVICES")).size() + 1) / 2; }
        struct Device : testing::TestWithParam<int> {};
        TEST_P(Device, Works) {}
        INSTANTIATE_TEST_SUITE_P(Each, Device, testing::Range(0, devices()));
    """,
    )
    project.declare(
        """
        find_package(GTest REQUIRED)
        add_executable(each each.cpp)
        target_link_libraries(each GTest::gtest_main)
        gpu_sharding_add_gtests(one TARGET each)
        gpu_sharding_add_gtests(three TARGET each)
        gpu_sharding_set(three GPUS 3)
        gpu_sharding_add_gtests(narrowed TARGET each GPUS 4)
        gpu_sharding_set(narrowed ENVIRONMENT CUDA_VISIBLE_DEVICES=0,3)
    """,
        "CXX",
    ).cmake().ok()
    project.make()
    names = project.ctest(CUDA_VISIBLE_DEVICES="0,1,2,3").ok().verdicts
    assert Counter(name.split("/")[0] for name in names) == {"one": 1, "three": 3, "narrowed": 2}


OWN_GPU_TESTS = """
add_test(NAME grouped COMMAND sh -c "exit $CODE")
add_test(NAME masked COMMAND sh -c "exit $CODE")
add_test(host true)
set_tests_properties(grouped PROPERTIES RESOURCE_GROUPS gpus:1 SKIP_RETURN_CODE 4)
set_tests_properties(masked PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=1 SKIP_RETURN_CODE 4)
gpu_sharding_adopt(all)
gpu_sharding_set(all WHEN "name == 'host'" GPUS 0)
"""


def test_tests_with_gpus_of_their_own_must_not_all_skip(project):
    project.configure(OWN_GPU_TESTS)
    project.ctest(CODE="4").failed("every GPU case skipped itself")
    project.merge().failed()
    project.ctest(CODE="0").ok()
    project.merge().ok()
    assert "the test's own" in project.tool("explain", "masked").ok().stdout


def test_tests_with_gpus_of_their_own_have_architectures(project):
    project.configure(
        "gpu_sharding_defaults(ARCH 100)"
        + OWN_GPU_TESTS
        + """gpu_sharding_set(all WHEN "name == 'masked'" ARCH 90)"""
    )
    assert set(project.ctest(CODE="0").ok().verdicts) == {"masked", "host"}


def test_tests_with_resources_of_their_own_run_without_a_gpu_but_excuse_no_other(project):
    project.configure(OWN_GPU_TESTS)
    assert len(project.ctest(CODE="0", FAKE_NVIDIA="").ok().verdicts) == 3
    project.configure(OWN_GPU_TESTS + "add_test(needs_one true)")
    project.ctest(CODE="0", FAKE_NVIDIA="").failed("no_device")


@pytest.mark.parametrize(("ids", "slots"), [("01", 16384), ("23", 100)])
def test_a_spec_that_only_looks_like_ours_is_left_to_the_project(project, ids, slots):
    path = spec(project, gpus=[{"id": id, "slots": slots} for id in ids])
    project.env["CUDA_VISIBLE_DEVICES"] = "2,3"
    project.configure(f"""
        add_test(own true)
        set_tests_properties(own PROPERTIES RESOURCE_GROUPS gpus:50)
        foreach(n RANGE 1 6)
          add_test(NAME t${{n}} COMMAND {EXCLUSIVE})
        endforeach()
        gpu_sharding_adopt(all)
    """)
    assert "take turns" in project.ctest("-j8", "--resource-spec-file", path).ok().stderr


def test_a_spec_that_is_no_strict_json_is_left_to_the_project_with_that_reason(project):
    path = spec(project, gpus=[{"id": "0", "slots": 100}])
    path.write_text("// A comment.\n" + path.read_text())
    project.configure("""
        add_test(own true)
        set_tests_properties(own PROPERTIES RESOURCE_GROUPS gpus:50)
        gpu_sharding_adopt(all)
    """)
    assert "cannot be read as strict JSON" in project.ctest("-N", "--resource-spec-file", path).text
