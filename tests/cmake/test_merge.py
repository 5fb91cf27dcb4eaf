"""merge passes only if every planned case of one run ran once, and none failed."""

import json
import shutil
import socket
from xml.etree import ElementTree

import pytest
from harness import A100, DATA, H100, bracket, nvidia
from test_gtests import declare as declare_gtests

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

BODY = """
    gpu_sharding_add_matrix(g COMMAND sh -c "exit $((0$BAD == $0 ? 1 : 0$CODE))" {m})
    gpu_sharding_param(g m VALUES 1..7)
    gpu_sharding_level(g L0 RATIO 0.5)
    gpu_sharding_mark(g PARAM m VALUES 7 ARCH 90+)
"""


@pytest.fixture
def tree(project):
    project.configure(BODY)
    return project


def shards(project, *numbers, level="L1", of=3, **env):
    for number in numbers:
        project.ctest("-L", level, shard=f"{number}/{of}", **env)


def objections(project, *arguments):
    merged = project.merged(*arguments)
    assert merged["passed"] == (project.merge(*arguments).code == 0) == (not merged["objections"])
    return {objection["kind"]: objection["items"] for objection in merged["objections"]}


def files(project):
    return sorted(project.results.glob("*.jsonl"))


def junit(project):
    project.merge("--junit", "out/junit.xml")
    return ElementTree.parse(project.folder / "out/junit.xml").getroot()


def test_shards_from_several_machines_merge_without_the_build(tree):
    for number in (1, 2, 3):
        shards(tree, number, level="L0", results=f"machines/{number}")
    tool = shutil.copy(tree.build / "gpu-sharding/bin/gpu-sharding", tree.folder)
    shutil.rmtree(tree.build)
    assert (
        "PASSED. 4 cases: 4 passed." in tree.run(tool, "merge", "machines", "machines/1").ok().text
    )


def test_shards_that_are_chosen_by_label_merge_too(tree):
    tree.ctest("-L", "L1", "-L", "shard_1_of_2", shard="all/2").ok()
    assert "missing_shard" in objections(tree)
    tree.ctest("-L", "L1", "-L", "shard_2_of_2", shard="all/2").ok()
    assert "7 cases: 7 passed" in tree.merge().ok().stdout


def test_a_missing_shard_is_named_with_its_cases(tree):
    shards(tree, 1, 3)
    lost = tree.enabled("-L", "L1", shard="2/3")
    assert objections(tree) == {"missing_shard": [], "missing": sorted(lost)}
    tree.merge().failed("shard 2/3 is missing", *lost)
    assert junit(tree).get("errors") == str(len(lost) + 1)


def test_a_missing_shard_fails_even_if_it_had_no_case(tree):
    full = [k for k in range(1, 9) if "g/m" in " ".join(tree.enabled("-L", "L1", shard=f"{k}/8"))]
    shards(tree, *full, of=8)
    assert objections(tree) == {"missing_shard": []}


def test_a_run_that_stopped_early_lacks_cases(tree):
    tree.ctest("--stop-on-failure", BAD=5).failed()
    assert objections(tree) == {"stopped_early": ["g/m=6", "g/m=7"], "failed": ["g/m=5"]}
    assert [junit(tree).get(key) for key in ("failures", "errors", "skipped")] == ["1", "1", "2"]


def test_a_shard_that_two_jobs_ran_is_repeated(tree):
    shards(tree, 1, 2, 3, results="gpu-sharding/a")
    shards(tree, 2, results="gpu-sharding/b")
    result = tree.tool("merge", "gpu-sharding").failed("of shard 2/3 ran more than once")
    assert all(name in result.stdout for name in tree.enabled("-L", "L1", shard="2/3"))


@pytest.mark.parametrize(
    "change, named",
    [
        ({"seed": 5}, "GPU_SHARDING_SEED: 5, against 0"),
        ({"round": 1}, "GPU_SHARDING_ROUND: 1, against 0"),
        ({"level": "L1"}, "the filters: -L L1, against -L L0"),
        ({"of": 4}, "the number of shards: 4, against 3"),
        ({"timings": DATA / "formats/timings-1.json"}, "GPU_SHARDING_TIMINGS: #"),
        ({"FAKE_NVIDIA": nvidia(A100)}, "the devices: 1 x NVIDIA A100"),
    ],
)
def test_shards_whose_plans_differ_say_which_input_did(tree, change, named):
    shards(tree, 1, **{"level": "L0", "run": "r", **change})
    shards(tree, 2, 3, level="L0", run="r")
    [difference] = objections(tree)["plans_differ"]
    assert named in difference


def test_shards_of_different_declarations_say_so(tree):
    shards(tree, 1, 2)
    tree.configure(BODY.replace("1..7", "1..8"))
    shards(tree, 3)
    tree.merge().failed("shard 3/3 on", "the declarations", "the cases: 8 cases")


@pytest.mark.parametrize("names", [(None, None), ("old", "new"), ("old", None), (None, "new")])
def test_an_older_run_does_not_stand_in(tree, names):
    shards(tree, 1, 2, 3, run=names[0])
    shards(tree, 1, 2, run=names[1])
    tree.merge().failed("shard 3/3 is missing", "3 files of other runs")
    shards(tree, 3, run=names[1])
    tree.merge().ok()


def test_an_older_run_does_not_stand_in_from_another_folder(tree):
    shards(tree, 1, 2, 3, results="all/a", CI_PIPELINE_ID=1)
    shards(tree, 1, 2, results="all/b", CI_PIPELINE_ID=2)
    tree.tool("merge", "all").failed("different runs", "gitlab-1", "gitlab-2")
    tree.tool("merge", "all", "--run", "gitlab-2").failed("shard 3/3 is missing")
    tree.tool("merge", "all", "--run", "gitlab-1").ok()
    tree.tool("merge", "all", "--run", "gitlab-3").failed("no results of the run")


def test_results_of_an_older_build_do_not_stand_in(project):
    declare_gtests(project, "pass pass")
    shards(project, 1, of=2)
    (project.source / "gtests").touch()
    shards(project, 2, of=2)
    project.merge().failed("shard 1/2 is missing")


@pytest.mark.parametrize("broken", [{"seed": "x"}, {"device": "H1000"}, {"FAKE_NVIDIA": ""}])
def test_an_older_run_does_not_stand_in_for_one_that_could_not_run(tree, broken):
    tree.ctest().ok()
    tree.ctest("-L", "L0", **broken).failed()
    assert list(objections(tree)) == ["alarm"]


def test_listing_the_tests_is_no_run(tree):
    tree.ctest().ok()
    tree.ctest("-N").ok()
    tree.registered()
    tree.merge().ok()


@pytest.mark.parametrize(
    "first, again",
    [
        ({}, {"rerun": "ON"}),
        ({"run": "r"}, {"run": "r"}),
        ({"GITHUB_RUN_ID": 9}, {"GITHUB_RUN_ID": 9, "GITHUB_RUN_ATTEMPT": 2}),
    ],
)
def test_a_deliberate_rerun_of_a_shard_is_shown_as_one(tree, first, again):
    shards(tree, 1, 2, 3, BAD=4, **first)
    [shard] = [c["shard"] for c in tree.merged()["cases"] if c["verdict"] == "failed"]
    shards(tree, shard, **again)
    assert f"Rerun: shard {shard}/3" in tree.merge().ok().stdout
    assert "1 had failed before:\n    g/m=4" in tree.merge().stdout
    assert junit(tree).find(".//*[@name='g/m=4']//*[@name='rerun_after']").get("value") == "failed"


def test_a_named_run_does_not_take_a_second_pass_for_a_rerun(tree):
    shards(tree, 1, 2, 2, 3, run="r")
    assert list(objections(tree)) == ["repeated"]


def test_a_rerun_that_stops_early_gets_nothing_from_the_attempt_before(tree):
    tree.ctest(BAD=7).failed()
    tree.ctest("--stop-on-failure", BAD=1, rerun="ON").failed()
    assert len(objections(tree)["stopped_early"]) == 6


@pytest.mark.parametrize("first, kind", [({"BAD": 4}, "failed"), ({}, "plans_differ")])
def test_a_rerun_of_fewer_cases_replaces_nothing(tree, first, kind):
    tree.ctest(**first)
    tree.ctest("-R", "m=1", rerun="ON").ok()
    assert kind in objections(tree)


def test_a_rerun_mends_a_shard_that_had_the_wrong_plan_but_not_its_failures(tree):
    shards(tree, 1, 2, 3, level="L0", run="r")
    [left_out, *_] = sorted(tree.enabled("-L", "L1", shard="3/3") - tree.enabled("-L", "L0"))
    for run, env, expected in [("a", {}, {}), ("b", {"BAD": left_out[-1]}, {"failed": [left_out]})]:
        shards(tree, 1, 2, level="L0", run=run)
        shards(tree, 3, level="L1", run=run, **env)
        shards(tree, 3, level="L0", run=run, rerun="ON")
        assert objections(tree) == expected


@pytest.mark.parametrize(
    "again",
    [{"CODE": "115"}, {"FAKE_NVIDIA": nvidia({**H100, "name": "NVIDIA H200"})}, {"wrapper": "env"}],
)
def test_a_failure_stands_until_the_case_passes_on_the_same_kind_of_device(tree, again):
    tree.ctest(BAD=4).failed()
    tree.ctest("--rerun-failed", **again).ok()
    assert objections(tree) == {"failed": ["g/m=4"]}
    tree.merge().failed("on the same kind of device")
    tree.ctest(rerun="ON").ok()
    tree.merge().ok()


@pytest.mark.parametrize(
    "odd, note",
    [
        ({"CODE": "115"}, "every case of shard 2/2 skipped itself"),
        ({"wrapper": "env"}, "shard 2/2 had another wrapper than shard 1/2"),
        (
            {"FAKE_NVIDIA": nvidia({**H100, "name": "NVIDIA H200"})},
            "NVIDIA H100 80GB HBM3, NVIDIA H200",
        ),
    ],
)
def test_a_shard_that_is_unlike_the_others_is_noted(tree, odd, note):
    shards(tree, 1, of=2)
    shards(tree, 2, of=2, **odd)
    assert note in tree.merge().ok().stdout and note in tree.merged()["notes"][0]


def test_shards_of_different_programs_are_noted(project):
    declare_gtests(project, "pass pass")
    shards(project, 1, of=2, run="r")
    with (project.source / "gtests").open("ab") as program:
        program.write(b"more")
    shards(project, 2, of=2, run="r")
    assert "shard 2/2 had other test programs than shard 1/2" in project.merge().ok().stdout


def test_a_pass_does_not_stand_in_for_a_repeat_that_ctest_kills(project):
    project.configure(
        'gpu_sharding_add_test(NAME t COMMAND sh -c "mkdir $MARK || sleep 600")',
    )
    project.ctest("--repeat", "until-fail:3", "--timeout", "2", MARK="a").failed("Timeout")
    assert objections(project) == {"failed": ["t"]}
    project.ctest("--rerun-failed", MARK="b").ok()
    assert project.merged()["cases"][0]["earlier"] == ["passed", "failed"]
    project.merge().ok()


def test_a_case_that_only_a_rerun_brought_to_its_end_is_shown_as_rerun(project):
    project.configure('gpu_sharding_add_test(NAME t COMMAND sh -c "sleep $PAUSE")')
    project.ctest("--timeout", "0.5", PAUSE=600, device="H100").failed()
    project.ctest("--rerun-failed", PAUSE=0, device="H100").ok()
    assert "Rerun: 1 case ran again" in project.merge().ok().stdout
    assert project.merged()["cases"][0]["earlier"] == ["missing"]
    assert junit(project).find(".//*[@name='rerun_after']").get("value") == "missing"


def test_the_run_that_the_environment_names_is_the_one_to_merge(tree):
    tree.ctest(run="monday").ok()
    tree.tool("merge", run="tuesday").failed("no results of the run 'tuesday'")


def test_an_older_report_does_not_outlive_a_merge_that_cannot_be_made(tree):
    tree.ctest().ok()
    tree.merge("--junit", "j.xml", "--html", "p.html").ok()
    shutil.rmtree(tree.results)
    tree.merge("--junit", "j.xml", "--html", "p.html").failed("holds no results")
    assert not (tree.folder / "j.xml").exists() and not (tree.folder / "p.html").exists()


def test_a_run_of_one_directory_says_so(project):
    project.write("sub/CMakeLists.txt", "gpu_sharding_add_test(NAME t COMMAND true)")
    project.configure(BODY + "add_subdirectory(sub)")
    project.ctest(within="sub").ok()
    assert "Latest run: ctest in ./sub, 1 shard" in project.merge().ok().stdout


def test_a_start_that_was_a_mistake_is_named_so_that_it_can_be_removed(tree):
    shards(tree, 1, 2, of=2, run="r")
    shards(tree, 2, of=3, run="r")
    tree.merge().failed(f"remove {files(tree)[-1]}")
    files(tree)[-1].unlink()
    tree.merge().ok()


def test_a_file_that_is_named_is_not_left_out(tree):
    tree.ctest(BAD=1, run="a").failed()
    tree.ctest(run="b").ok()
    tree.tool("merge", *files(tree)).failed("different runs", files(tree)[0].name)
    tree.tool("merge", *files(tree), "--run", "b").ok()


def test_without_a_path_the_trees_own_results_are_merged(tree):
    tree.ctest().ok()
    assert "7 cases: 7 passed" in tree.tool("merge").ok().stdout


def test_ctests_own_reruns_are_shown_as_reruns(tree):
    tree.ctest("-L", "L1", BAD=4, run="r").failed()
    assert tree.ctest("--rerun-failed").ok().verdicts == {"g/m=4": "Passed"}
    assert "1 had failed before" in tree.merge().ok().stdout
    tree.ctest("--repeat", "until-fail:2").ok()
    assert "7 cases ran again" in tree.merge().ok().stdout


def test_a_run_in_which_every_case_skipped_itself_fails(tree):
    tree.ctest(CODE="115").failed()  # 77 in octal.
    assert len(objections(tree)["nothing_tested"]) == 7
    assert junit(tree).get("errors") == "1"


@pytest.mark.parametrize(
    "damage, line",
    [
        (lambda text: text[:-20], 4),
        (lambda text: text.replace('"passed"', '"past"', 1), 3),
        (lambda text: text.replace('"cases": [', '"cases": [0, 1, '), 2),
        (lambda text: text.replace('"version": 2', '"version": 3'), 1),
        (lambda text: text.replace('"shard_count": 3', '"shard_count": 4'), 1),
        (lambda text: "", 1),
    ],
)
def test_damage_is_named_by_file_and_line(tree, damage, line):
    shards(tree, 1, 2, 3)
    path = files(tree)[-1]
    path.write_text(damage(path.read_text()))
    tree.merge().failed("damaged", f"{path.name}:{line}: ")
    shards(tree, 1, 2, 3)
    tree.merge().ok()


def test_a_fixture_may_run_in_every_shard(project):
    project.configure(
        BODY.replace("{m})", "{m} PROPERTIES FIXTURES_REQUIRED f)")
        + "gpu_sharding_add_test(NAME up COMMAND true PROPERTIES FIXTURES_SETUP f)"
    )
    shards(project, 1, 2, 3)
    assert "8 cases: 8 passed" in project.merge().ok().stdout


def test_a_case_that_ctests_own_pattern_fails_is_recorded_as_failed(project):
    project.configure(
        'gpu_sharding_add_test(NAME t COMMAND echo NaN PROPERTIES FAIL_REGULAR_EXPRESSION "x;NaN")'
    )
    project.ctest().failed()
    assert objections(project) == {"failed": ["t"]}


def test_a_filter_on_a_directorys_label_runs_the_cases(project):
    project.configure(BODY + "set_property(DIRECTORY PROPERTY LABELS kernels)")
    assert len(project.ctest("-L", "kernels").ok().verdicts) == 7
    project.merge().ok()


def test_junit_has_each_case_of_a_batch(project):
    declare_gtests(project, "pass skip fail pass", "BATCH 9")
    project.ctest().failed()
    root = junit(project)
    kinds = {c.get("name"): [e.tag for e in c][1:] for c in root.iter("testcase")}
    assert kinds == {
        "unit/A.0": [],
        "unit/A.1": ["skipped"],
        "unit/A.2": ["failure"],
        "unit/A.3": [],
    }
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["4", "1", "1"]
    assert "--gtest_filter=A.2" in root.find(".//failure").text


def test_output_stays_text_in_junit(project):
    script = bracket(r"printf '</failure>]]>&amp;\033[0m\0\377\357\277\277 é'; exit 1")
    project.configure(f'gpu_sharding_add_test(NAME "<a&\\"b>" COMMAND sh -c {script})')
    project.ctest().failed()
    root = junit(project)
    assert root.find("testsuite").get("name") == '<a&"b>'
    assert root.find(".//failure").text.startswith("</failure>]]>&amp;?\ufffd? é")


def test_a_failure_pattern_works_in_when_and_its_command_reproduces(project):
    body = """
        gpu_sharding_add_matrix(g COMMAND test {dtype}{tile} != f8128,256)
        gpu_sharding_param(g dtype VALUES f16 bf16 f8)
        gpu_sharding_param(g m VALUES 1..8)
        gpu_sharding_param(g tile VALUES "(64,64)" "(128,64)" "(64,256)" "(128,256)")
    """
    project.configure(body)
    project.ctest("-j4").failed()
    project.merge().failed("g: 8 of 8 cases fail where dtype == 'f8' and tile == (128,256)\n")
    [pattern] = json.loads(project.merge("--json").stdout)["patterns"]
    assert project.run("sh", "-c", pattern["command"]).code == 1
    project.configure(body + f'gpu_sharding_xfail(g WHEN "{pattern["when"]}" STRICT)')
    project.ctest("-j4").ok()
    assert "88 passed, 8 xfailed" in project.merge().ok().stdout


def test_failures_without_a_pattern_are_called_so(tree):
    tree.ctest(BAD=3).failed()
    tree.merge().failed("g: 1 of 7 cases fails, with no pattern")


def test_what_a_few_failures_share_is_told(project):
    project.configure("""
        gpu_sharding_add_matrix(g COMMAND sh -c "case $0 in f8[13]) exit 1; esac" {dtype}{m})
        gpu_sharding_param(g dtype VALUES f16 f8)
        gpu_sharding_param(g m VALUES 1..6)
    """)
    project.ctest().failed()
    project.merge().failed("2 of 12 cases fail, with no pattern\n    all have dtype == 'f8', which")


def test_failures_on_one_gpu_are_traced_to_it(project):
    project.configure("""
        gpu_sharding_add_matrix(g COMMAND sh -c "test -z $BAD" {m})
        gpu_sharding_param(g m VALUES 1..24)
    """)
    project.env["FAKE_NVIDIA"] = nvidia(H100, H100)
    shards(project, 1, of=2, CUDA_VISIBLE_DEVICES=0)
    shards(project, 2, of=2, CUDA_VISIBLE_DEVICES=1, BAD=1)
    project.merge().failed("all ran on GPU ", f" of {socket.gethostname()}, which ran 12 of the 24")


def test_a_rerun_adds_no_case_to_a_run_that_did_not_plan_it(tree):
    tree.ctest(BAD=1).failed()
    tree.ctest("-R", "m=2").ok()
    tree.ctest("--rerun-failed").ok()
    assert "1 case: 1 passed" in tree.merge().ok().stdout
