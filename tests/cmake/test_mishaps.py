"""Runs that crowd one tree, are killed, or find the disk full."""

import os
import signal
import subprocess

import pytest
from harness import processes_with, require, wait_until
from test_gtests import declare as declare_gtests

pytestmark = pytest.mark.once

BODY = """
    gpu_sharding_add_matrix(g COMMAND sh -c [[
      test "$0" != "$BAD" || exit 1
      test "$0" != "$HANG" || {{ touch "$MARK"; sleep 300; }}]] {m} PERCENT 1)
    gpu_sharding_param(g m VALUES 1..32)
"""


def start(project, *arguments, **env):
    return subprocess.Popen(
        ["ctest", "--test-dir", project.build, *arguments],
        env=project.environment(**env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def kill_when_it_hangs(process, mark):
    wait_until(mark.exists)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


@pytest.mark.parametrize("sharded", [True, False])
def test_sixteen_runs_at_once_of_which_some_are_killed_mislead_no_later_run(project, sharded):
    project.configure(BODY)
    shard_of = {k: f"{k}/16" if sharded else None for k in range(1, 17)}
    last = {k: sorted(project.enabled(shard=shard_of[k]))[1][4:] for k in (3, 8, 9, 16)}
    runs = {
        k: start(project, shard=shard, HANG=last.get(k), MARK=project.folder / f"mark{k}")
        for k, shard in shard_of.items()
    }
    for k in last:
        kill_when_it_hangs(runs.pop(k), project.folder / f"mark{k}")
    for process in runs.values():
        output = process.communicate()[0]
        assert process.returncode == 0, output
    wait_until(lambda: processes_with(project.folder / "mark") == [])
    if sharded:
        project.merge().failed("of shards 3,8-9,16/16 have no result")

    for shard in sorted(set(shard_of.values()), key=str)[:-1]:
        project.ctest(shard=shard).ok()
        project.merge().failed("missing")
    assert len(project.ctest(BAD=5).failed().verdicts) == 32
    assert "32 cases: 31 passed, 1 failed" in project.merge().failed().stdout
    assert project.ctest("--rerun-failed").ok().verdicts == {"g/m=5": "Passed"}
    project.merge().ok()


def test_rerun_failed_knows_the_failures_of_a_run_that_was_killed(project):
    project.configure(BODY)
    project.ctest(BAD=1).failed()
    mark = project.folder / "mark"
    kill_when_it_hangs(start(project, BAD=2, HANG=3, MARK=mark), mark)
    assert project.ctest("--rerun-failed", BAD=2).failed().verdicts["g/m=2"] == "Failed"


def on_small_disk(project, script):
    """Runs a script for which the folder `disk` holds 8 KiB."""
    (project.folder / "disk").mkdir(exist_ok=True)
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8k none disk && eval "$0"']
    require(project.run(*mounted, "true").code == 0, "a mount namespace")
    tool = project.build / "gpu-sharding/bin/gpu-sharding"
    return project.run(*mounted, script, results="disk", TOOL=tool)


@pytest.mark.parametrize("batched", [False, True])
def test_a_disk_that_fills_fails_the_run_and_the_merge(project, batched):
    if batched:
        declare_gtests(project, "pass " * 64, "BATCH 64")
    else:
        project.configure(BODY.replace("1..32", "1..64"))
    result = on_small_disk(
        project, 'ctest --test-dir build --output-on-failure || "$TOOL" merge disk'
    )
    result.failed("No space left on device", "tests failed out of", "have no result", "FAILED. 64")


def test_a_disk_that_is_full_stops_ctest_and_keeps_the_old_reports(project):
    project.configure(BODY)
    fill = "echo old > disk/old.xml; cat /dev/zero > disk/filler 2> /dev/null; "
    assert on_small_disk(project, fill + "ctest --test-dir build").failed("No space").verdicts == {}
    project.ctest().ok()
    merge = '"$TOOL" merge build --junit disk/old.xml || { cat disk/old.xml; false; }'
    on_small_disk(project, fill + merge).failed("No space left on device", "\nold\n")
