"""Lanes, programs and starts that fail: a later pass stands only for what it has tested."""

import json
import shutil

import pytest
from harness import DATA, Project, bracket, require
from test_merge import files, junit, objections

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

BODY = """
    gpu_sharding_add_matrix(g COMMAND ${CMAKE_BINARY_DIR}/program {m})
    gpu_sharding_param(g m VALUES 1..8)
"""


def build(project, bad=0, then=""):
    """Two builds differ in one character, far from the start, and not in their size."""
    path = project.build / "program"
    draft = path.with_name("draft")
    draft.write_text(f"#!/bin/sh\n#{'-' * 9000}\nsleep ${{PAUSE:-0}}\n{then}\ntest $1 != {bad}\n")
    draft.chmod(0o755)
    draft.rename(path)


@pytest.fixture
def tree(project):
    project.configure(BODY)
    build(project)
    return project


def trees(folder, *types):
    made = [Project(folder, build=f"build{i}") for i in range(len(types))]
    for project, build_type in zip(made, types, strict=True):
        project.configure(BODY, f"-DCMAKE_BUILD_TYPE={build_type}")
        project.env["GITHUB_RUN_ID"] = 7
        build(project)
    return made


def merged(*projects):
    return json.loads(projects[0].tool("merge", "--json", *(p.results for p in projects)).stdout)


@pytest.mark.parametrize("attempt", [1, 2])
def test_one_builds_pass_does_not_erase_anothers_failure(tmp_path, attempt):
    debug, release = trees(tmp_path, "Debug", "Release")
    build(debug, bad=3)
    debug.ctest(GITHUB_RUN_ATTEMPT=attempt).failed()
    release.ctest(GITHUB_RUN_ATTEMPT=attempt).ok()
    report = merged(debug, release)
    lanes = [(lane["name"], lane["passed"]) for lane in report["lanes"]]
    assert lanes == [("H100 Debug", False), ("H100 Release", True)] and not report["passed"]
    assert [c["lane"] for c in report["cases"] if c["verdict"] == "failed"] == ["H100 Debug"]
    debug.merge(release.results).failed("H100 Debug: FAILED", "H100 Release: PASSED. 8 cases")

    build(debug)
    debug.ctest(GITHUB_RUN_ATTEMPT=3).ok()
    assert "PASSED. 16 cases" in debug.merge(release.results).ok().stdout


@pytest.mark.parametrize("attempt", [1, 2])
def test_two_builds_of_one_type_are_red_until_they_have_names(tmp_path, attempt):
    one, two = trees(tmp_path, "Release", "Release")
    build(one, bad=3)
    one.ctest(GITHUB_RUN_ATTEMPT=attempt).failed()
    two.ctest(GITHUB_RUN_ATTEMPT=attempt).ok()
    one.merge(two.results).failed("g/m=3", "GPU_SHARDING_BUILD")
    build(one)
    for project, name in ((one, "cuda12"), (two, "cuda13")):
        project.ctest(GITHUB_RUN_ID=8, build=name).ok()
    report = merged(one, two)
    assert report["passed"] and [lane["build"] for lane in report["lanes"]] == ["cuda12", "cuda13"]


@pytest.mark.parametrize("first", [{"device": "A100", "PAUSE": 600}, {"FAKE_NVIDIA": ""}])
def test_one_machines_pass_does_not_erase_anothers_timeout_or_lost_device(tmp_path, first):
    one, two = trees(tmp_path, "Release", "Release")
    one.ctest("-R", "m=1", "--timeout", "0.5", **first).failed()
    two.ctest("-R", "m=1", device="H100").ok()
    assert sorted(lane["passed"] for lane in merged(one, two)["lanes"]) == [False, True]


def test_a_shard_that_had_no_device_is_mended_by_its_retry(tree):
    tree.ctest(shard="1/2", run="r").ok()
    tree.ctest(shard="2/2", run="r", FAKE_NVIDIA="").failed()
    tree.ctest(shard="2/2", run="r").ok()
    assert "Rerun: shard 2/2" in tree.merge().ok().stdout


@pytest.mark.parametrize("again", [{}, {"GITHUB_RUN_ATTEMPT": 2}])
def test_a_start_without_a_device_is_not_mended_by_one_that_asks_for_less(tree, again):
    tree.configure(BODY + "gpu_sharding_add_test(NAME host COMMAND true GPUS 0)")
    tree.ctest("-L", "L0", GITHUB_RUN_ID=1, FAKE_NVIDIA="").failed()
    tree.ctest("-R", "host", GITHUB_RUN_ID=1, FAKE_NVIDIA="", **again).ok()
    assert "alarm" in objections(tree)


def test_two_builds_behind_one_script_are_told_apart(tmp_path):
    one, two = trees(tmp_path, "Release", "Release")
    driver = one.write("drive.sh", '"$PWD/program" "$1"')
    build(one, bad=3)
    for project in (one, two):
        project.configure(BODY.replace("${CMAKE_BINARY_DIR}/program", f"sh {driver}"))
        project.ctest()
    one.merge(two.results).failed("1 case failed")


def test_each_lane_has_its_own_suites_in_junit(tree):
    for device in ("A100", "H100"):
        tree.ctest(device=device, run="r").ok()
    assert [suite.get("name") for suite in junit(tree)] == ["A100: g", "H100: g"]


@pytest.mark.parametrize("before", ["", "env A=1 "])
def test_cases_that_passed_before_a_rebuild_are_stale(tree, before):
    tree.configure(BODY.replace("COMMAND ", f"COMMAND {before}"))
    build(tree, bad=3)
    tree.ctest().failed()
    build(tree, bad=5)
    tree.ctest("--rerun-failed").ok()
    assert objections(tree) == {"stale": [f"g/m={m}" for m in (1, 2, 4, 5, 6, 7, 8)]}


@pytest.mark.parametrize("bad, stale", [(0, False), (5, True), (None, True)])
def test_a_rerun_in_a_tree_that_was_made_anew_knows_which_programs_changed(tree, bad, stale):
    body = BODY + 'gpu_sharding_add_test(NAME t COMMAND sh -c "exit $CODE")'
    tree.results = tree.folder / "results"
    tree.configure(body)
    tree.ctest(CODE=1, results=tree.results).failed()
    shutil.rmtree(tree.build)
    tree.configure(body)
    if bad is not None:
        build(tree, bad)
    assert tree.ctest("--rerun-failed", CODE=0, results=tree.results).ok().verdicts == {
        "t": "Passed"
    }
    assert list(objections(tree)) == ["stale"] * stale


def test_a_library_that_a_case_chooses_is_part_of_its_program(project):
    project.write("main.c", "int bad(void); int main(int n, char** v) { return *v[1] == bad(); }")
    project.write("x.c", "int bad(void) { return 0; }")
    project.write("y.c", "int bad(void) { return '2'; }")
    body = """
        set(CMAKE_SKIP_RPATH ON)
        foreach(name x y)
          add_library(${name} SHARED ${name}.c)
          set_target_properties(${name} PROPERTIES OUTPUT_NAME be LIBRARY_OUTPUT_DIRECTORY ${name}d)
        endforeach()
        add_executable(main main.c)
        target_link_libraries(main x)
        gpu_sharding_add_matrix(g COMMAND main {m} ENVIRONMENT LD_LIBRARY_PATH={be}d)
        gpu_sharding_param(g be VALUES x y)
        gpu_sharding_param(g m VALUES 1 2)"""
    project.declare(body, "C").cmake().ok()
    project.make()
    project.ctest().failed()
    project.write("y.c", "int bad(void) { return '1'; }")
    project.make()
    project.ctest("--rerun-failed").ok()
    assert objections(project) == {"stale": ["g/be=y/m=1"]}


def test_a_rerun_on_a_copy_of_the_same_program_is_flaky_and_not_stale(tree):
    build(tree, then="test $1 != 3 || ! mkdir once || exit 1")
    tree.ctest().failed()
    build(tree, then="test $1 != 3 || ! mkdir once || exit 1")
    tree.ctest("--rerun-failed").ok()
    flaky = [(c["name"], c["attempts"]) for c in tree.merged()["cases"] if c["flaky"]]
    assert flaky == [("g/m=3", 2)] and tree.merge().ok()


@pytest.mark.parametrize("during", [4, 8])
def test_a_program_that_is_replaced_during_the_run_makes_cases_stale(tree, during):
    swap = "(cat program; echo) > new; chmod +x new; mv new program"
    build(tree, then=f"if test $1 = {during}; then {swap}; fi")
    tree.ctest().ok()
    assert len(objections(tree)["stale"]) == during


def test_a_rebuilt_library_or_another_program_makes_cases_stale(project):
    project.write("main.c", "int bad(void); int main(int n, char** v) { return *v[1] == bad(); }")
    project.write("other.c", "int main(void) { return 0; }")
    project.write("lib.c", "int bad(void) { return '2'; }")
    body = """
        add_library(lib SHARED lib.c)
        add_executable(main main.c)
        add_executable(other other.c)
        target_link_libraries(main lib)
        gpu_sharding_add_matrix(g COMMAND main {m})
        gpu_sharding_param(g m VALUES 1 2)
        gpu_sharding_add_test(NAME t COMMAND env $<TARGET_FILE:other>)"""
    project.declare(body, "C").cmake().ok()
    project.make()
    project.ctest().failed()
    project.write("lib.c", "int bad(void) { return '1'; }")
    project.write("other.c", "int main(void) { return 1; }")
    project.make()
    project.ctest("--rerun-failed").ok()
    assert objections(project) == {"stale": ["g/m=1", "t"]}


def test_a_named_run_does_not_take_another_program_for_a_retry(tree):
    build(tree, bad=3)
    tree.ctest(run="r").failed()
    build(tree, bad=0)
    tree.ctest(run="r").ok()
    assert objections(tree)["failed"] == ["g/m=3"]
    tree.ctest(run="r", rerun="ON").ok()
    tree.merge().ok()


def test_the_summary_has_the_runs_name_and_age_and_the_wrapper(tree):
    tree.ctest(wrapper="echo", run="nightly").ok()
    heading = tree.merge().ok().stdout.splitlines()[0]
    assert heading.startswith("Run nightly") and heading.endswith(" ago")
    assert "under the wrapper echo" in heading
    assert tree.merged()["lanes"][0]["wrappers"] == ["echo"]


def test_a_value_stays_text_in_the_summary(project):
    project.configure(f"""
        gpu_sharding_add_matrix(g COMMAND false {{v}})
        gpu_sharding_param(g v VALUES {bracket("a" + chr(27) + "[2J")} b)""")
    project.ctest(run="x\x1b[2J", wrapper="env A=\x1b").failed()
    assert "\x1b" not in project.merge().failed("\\x1b[2J").text


def test_a_start_on_a_full_disk_hides_the_older_run(tree):
    tree.ctest().ok()
    tree.run("sh", "-c", 'trap "" XFSZ; ulimit -f 0; ctest --test-dir "$0" | cat', tree.build)
    tree.merge().failed("full disk")


def test_a_start_that_cannot_write_to_the_results_hides_the_older_run(tree):
    require(tree.run("unshare", "-rm", "true").code == 0, "mount namespaces")
    tree.ctest().ok()
    script = 'mount --bind "$1" "$1" && mount -o remount,bind,ro "$1" && ctest --test-dir "$0"'
    tree.run("unshare", "-rm", "sh", "-c", script, tree.build, tree.results).failed("cannot write")
    assert list(objections(tree)) == ["alarm"]
    tree.ctest().ok()
    tree.merge().ok()


def test_a_start_after_a_failed_configure_hides_the_older_run(tree):
    tree.ctest().ok()
    tree.declare(BODY + "message(FATAL_ERROR stop)").cmake().failed()
    tree.ctest().failed()
    assert list(objections(tree)) == ["alarm"]


def test_a_start_that_is_killed_while_planning_hides_the_older_run(tree):
    lister = bracket('test -z "$KILL" || kill -9 $PPID; echo [1]')
    tree.configure(BODY.replace("VALUES 1..8", f"COMMAND sh -c {lister}"))
    tree.ctest().ok()
    tree.ctest(KILL=1).failed()
    tree.merge().failed("stopped before it had a plan")


def test_a_start_with_a_bad_setting_keeps_its_runs_name(tree):
    tree.ctest(run="r").ok()
    tree.ctest(run="r", seed="x").failed()
    tree.merge("--run", "r").failed("GPU_SHARDING_SEED=x")


def test_a_start_after_the_clock_was_set_back_is_the_latest(tree):
    sample = (DATA / "formats/results-1.jsonl").read_text()
    future = sample.replace("1798192920", "4798192920").replace('"nightly"', "null")
    tree.results.mkdir()
    (tree.results / "4798192920573-node1-8772.jsonl").write_text(future)
    assert "from now" in tree.merge().ok().stdout
    build(tree, bad=2)
    tree.ctest().failed()
    assert objections(tree) == {"failed": ["g/m=2"]}


def test_an_edited_record_or_one_from_another_file_is_damaged(tree):
    tree.ctest().ok()
    passed = files(tree)[0].read_text().splitlines()[4]
    build(tree, bad=3)
    tree.ctest().failed()
    path = files(tree)[1]
    lines = path.read_text().splitlines()
    for line in (lines[4].replace('"failed"', '"passed"'), passed):
        path.write_text("\n".join([*lines[:4], line, *lines[5:]]))
        assert objections(tree)["damaged"] == [f"{path}:5: the line is not as it was written"]


@pytest.mark.parametrize("encoding, end", [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_results_that_an_editor_has_saved_still_pass(tree, encoding, end):
    tree.ctest().ok()
    [path] = files(tree)
    path.write_text(path.read_text().replace("\n", "\n\n"), encoding=encoding, newline=end)
    tree.merge().ok()


def test_a_program_may_list_its_rows_in_another_order_on_each_machine(project):
    lister = bracket("seq 24 | sort -n $ORDER | sed 's/.*/{\"m\": &}/'")
    project.configure(f"""
        gpu_sharding_add_matrix(g COMMAND true)
        gpu_sharding_param(g m COMMAND sh -c {lister})
        gpu_sharding_param(g t VALUES a b c)
        gpu_sharding_param(g u VALUES 1 2)
        gpu_sharding_level(g L0 RATIO 0.2)
        gpu_sharding_level(g L1 STRENGTH 2)""")
    for level in ("L0", "L1", "L2"):
        project.ctest("-L", level, shard="1/2", run=level).ok()
        project.ctest("-L", level, shard="2/2", run=level, ORDER="-r").ok()
        project.merge().ok()


def test_results_grow_with_a_shards_cases_and_not_with_the_run(project):
    project.configure("""
        gpu_sharding_add_matrix(g COMMAND true)
        gpu_sharding_param(g m VALUES 1..50000)""")
    project.ctest(shard="2/5000").ok()
    assert files(project)[0].stat().st_size < 10_000


@pytest.mark.slow
def test_a_report_holds_a_bounded_part_of_much_output(configured):
    header, roster, record, *_ = (DATA / "formats/results-1.jsonl").read_text().splitlines()
    failures = [
        json.dumps(
            {**json.loads(record), "name": f"g{i}", "verdict": "failed", "output": "x" * 8192}
        )
        for i in range(6000)
    ]
    path = configured.write("big.jsonl", "\n".join([header, roster, *failures]))
    configured.tool("merge", path, "--junit", "j.xml").failed("6,000 cases failed")
    report = (configured.folder / "j.xml").read_text()
    assert len(report) < 36 << 20 and "big.jsonl:6002]" in report


def test_version_1_keeps_a_failure_that_another_build_has_passed(configured):
    sample = (DATA / "formats/results-1.jsonl").read_text()
    failed = sample.replace('"passed"', '"failed"').replace('"programs": ""', '"programs": "#1"')
    later = sample.replace("1798192920", "1798193920").replace('"programs": ""', '"programs": "#2"')
    folder = configured.write("old/a.jsonl", failed).parent
    configured.write("old/b.jsonl", later)
    configured.tool("merge", folder).failed("1 case failed")
    configured.write("old/b.jsonl", later.replace("#2", "#1"))
    configured.tool("merge", folder).ok()


def test_version_1_is_stale_after_a_rerun_on_other_programs(configured):
    lines = (DATA / "formats/results-1.jsonl").read_text().replace('ams": ""', 'ams": "#1"')
    folder = configured.write("old/a.jsonl", lines.replace('"passed"', '"failed"')).parent
    rerun = "\n".join(lines.splitlines()[:3]).replace("1798192920", "1798193920")
    for programs, code in (("#1", 0), ("#2", 1)):
        text = rerun.replace('"first"', '"rerun_cases"').replace('"#1"', f'"{programs}"')
        configured.write("old/b.jsonl", text)
        assert configured.tool("merge", folder).code == code


def test_results_of_version_2_open(configured):
    shutil.copy(DATA / "formats/results-2.jsonl", configured.folder)
    report = json.loads(configured.tool("merge", "results-2.jsonl", "--json").stdout)
    assert [(c["name"], c["verdict"], c["lane"]) for c in report["cases"]] == [
        ("g/m=1", "passed", "H100 Release"),
        ("g/m=2", "xfailed", "H100 Release"),
        ("g/m=3", "failed", "H100 Release"),
        ("g/m=4", "missing", "H100 Release"),
    ]
    assert [objection["kind"] for objection in report["objections"]] == ["stopped_early", "failed"]
