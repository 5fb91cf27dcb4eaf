import os
import re
import shutil
import signal
import subprocess

import pytest
from harness import H100, example, nvidia, processes_with, wait_until

pytestmark = pytest.mark.sanitize

needs_mpi = pytest.mark.skipif(not shutil.which("mpiexec"), reason="needs mpiexec")
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
}
STARTERS = ["", pytest.param("MPI", marks=[needs_mpi, pytest.mark.once])]


def declare(project, script, options, rule=""):
    project.env.update(OPEN_MPI, MARKER=f"marker{project.folder}/")
    project.configure(f"""
        set(MPIEXEC_EXECUTABLE mpiexec)
        gpu_sharding_add_test(NAME t COMMAND sh -c [[{script}]] GPUS 0 {options})
        {rule}
    """)


@pytest.mark.parametrize("starter", STARTERS)
def test_each_rank_knows_its_place_and_sees_all_the_devices(project, starter):
    project.env.update(OPEN_MPI, FAKE_NVIDIA=nvidia(*[H100] * 4), CUDA_VISIBLE_DEVICES="1,2,3")
    project.configure(f"""
        set(MPIEXEC_EXECUTABLE mpiexec)
        gpu_sharding_add_matrix(g COMMAND ${{REPORT}} {{ranks}} {{rank}} : {{port}}
                                RANKS n {starter} ENVIRONMENT "NEXT={{(rank + 1) % ranks}}")
        gpu_sharding_param(g n VALUES 3 4)
    """)
    assert project.enabled() == {"g/n=3"}
    reports = sorted(project.reports(), key=lambda report: report["args"])
    port = reports[0]["env"]["MASTER_PORT"]
    assert [report["args"] for report in reports] == [["3", r, ":", port] for r in "012"]
    names = "RANK LOCAL_RANK NEXT WORLD_SIZE MASTER_ADDR MASTER_PORT CUDA_VISIBLE_DEVICES"
    seen = [reports[2]["env"][name] for name in names.split()]
    assert seen == ["2", "2", "0", "3", "127.0.0.1", port, "1,2,3"]


@pytest.mark.parametrize("starter", STARTERS)
@pytest.mark.parametrize(
    "second, options, verdict, says",
    [
        ("printf OK", "", "Passed", "[rank 1] OK"),
        ("echo OK; exit 3", "", "Failed", "FAILED: rank 1 exited with code 3"),
        ("echo ERROR", "", "Failed", "FAILED: rank 1 exited with code 0, but its output lacks"),
        ("kill -SEGV $$", "", "Failed", "FAILED: rank 1 was killed by SIGSEGV"),
        ("exec sleep 600", "TIMEOUT 3", "Failed", "FAILED: rank 1 timed out"),
        ("exit 77", "", "Skipped", "SKIPPED: rank 1"),
    ],
)
@pytest.mark.once
def test_every_rank_counts_and_the_verdict_names_it(
    project, starter, second, options, verdict, says
):
    script = f"if [ $RANK = 1 ]; then {second}; else echo OK; fi"
    declare(project, script, f"RANKS 3 PASS_MATCH ^OK {starter} {options}")
    result = project.ctest("-V")
    assert result.verdicts == {"t": verdict} and says in result.stdout


@pytest.mark.parametrize("starter", STARTERS)
@pytest.mark.once
def test_a_failing_rank_stops_the_others_and_their_children(project, starter):
    script = "if [ $RANK = 0 ]; then setsid sleep 900 & touch up; sleep 900; fi; "
    script += "until [ -e up ]; do sleep 0.02; done; exit 5"
    declare(project, script, f"RANKS 2 {starter}")
    project.ctest("--output-on-failure").failed("FAILED: rank 1 exited with code 5\n")
    assert processes_with(project.env["MARKER"]) == []


@pytest.mark.once
def test_a_rank_that_skips_does_not_hide_one_that_fails(project):
    declare(project, "[ $RANK = 0 ] && exit 77; sleep 0.3; exit 1", "RANKS 2")
    project.ctest("--output-on-failure").failed("rank 1 exited with code 1")


@pytest.mark.once
def test_an_expected_failure_of_one_rank_is_enough(project):
    rule = "gpu_sharding_xfail(t EXIT_CODE 4 MATCH boom)"
    declare(project, "[ $RANK = 0 ] && exec sleep 900; echo boom; exit 4", "RANKS 2", rule)
    assert project.ctest().ok().verdicts == {"t": "Skipped"}


@pytest.mark.parametrize("mpiexec", ["/bin/true", "/bin/false", "missing"])
def test_an_mpiexec_that_starts_nothing_fails(project, mpiexec):
    project.configure(f"""
        set(MPIEXEC_EXECUTABLE {mpiexec})
        gpu_sharding_add_test(NAME t COMMAND true RANKS 2 MPI GPUS 0)
        gpu_sharding_xfail(t)
    """)
    project.ctest("--output-on-failure").failed("these ranks gave no result: 0, 1")


@pytest.mark.parametrize("starter", STARTERS)
@pytest.mark.once
def test_the_line_that_a_failure_prints_starts_every_rank(project, starter):
    declare(project, "touch ran$RANK; exit $RANK", f"RANKS 2 {starter}")
    [line] = re.findall("To reproduce: (.*)", project.ctest("--output-on-failure").stdout)
    for path in project.build.glob("ran*"):
        path.unlink()
    project.run("sh", "-c", line).failed()
    assert sorted(path.name for path in project.build.glob("ran*")) == ["ran0", "ran1"]


@pytest.mark.once
def test_cases_that_run_at_the_same_time_never_share_a_port(project):
    project.configure("""
        gpu_sharding_add_matrix(g RANKS 1 GPUS 0 TIMEOUT 60 COMMAND sh -c
          [[mkdir port$0 && until [ $(ls -d port* | wc -l) = 24 ]; do sleep 0.1; done]] {port} {i})
        gpu_sharding_param(g i VALUES 1..24)
    """)
    assert len(project.ctest("-j24").ok().verdicts) == 24


def children_of(pid):
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(child) for child in listing.stdout.split()]


@pytest.mark.parametrize("starter", STARTERS)
@pytest.mark.parametrize("victim", ["group", "ctest", "launcher", "supervisor", "ctest's timeout"])
def test_no_way_of_ending_a_run_leaves_a_process_behind(project, starter, victim):
    script = 'trap "" INT TERM; setsid sleep 900 & touch up$RANK; sleep 900'
    declare(project, script, f"RANKS 2 {starter}")
    command = [
        "ctest",
        "--test-dir",
        project.build,
        "--timeout",
        "3" if "timeout" in victim else "99",
    ]
    with subprocess.Popen(command, env=project.environment(), start_new_session=True) as ctest:
        wait_until(lambda: len(list(project.build.glob("up?"))) == 2)
        [launcher] = children_of(ctest.pid)
        pids = {"ctest": ctest.pid, "launcher": launcher, "supervisor": children_of(launcher)[0]}
        if victim == "group":
            os.killpg(ctest.pid, signal.SIGINT)
        elif victim in pids:
            os.kill(pids[victim], signal.SIGKILL)
    assert ctest.returncode != 0
    wait_until(lambda: processes_with(project.env["MARKER"]) == [])


@pytest.mark.parametrize(
    "wrapper, expected",
    [
        ("env 'A=1 2' B=\\$x", "1 2|$x"),
        ("env;A=1 2;B=it's", "1 2|it's"),
        ('./source/wrap "a;b"', "a;b|"),
    ],
)
@pytest.mark.once
def test_the_wrapper_comes_before_each_rank(project, wrapper, expected):
    project.write("wrap", '#!/bin/sh\nA=$1; shift; A=$A B= exec "$@"').chmod(0o755)
    project.configure("gpu_sharding_add_test(NAME t COMMAND ${REPORT} RANKS 2 GPUS 1)")
    reports = project.reports(wrapper=wrapper)
    assert [f"{report['env']['A']}|{report['env']['B']}" for report in reports] == [expected] * 2
    project.ctest("--output-on-failure", wrapper="no-such-tool").failed("could not start")


@pytest.mark.parametrize(
    "options, message",
    [
        ("{rank}", "it needs RANKS"),
        ("{port+1} RANKS 2", "must stand alone"),
        ("RANKS 0", "from 1 to 256"),
        ("MPI", "MPI needs RANKS"),
        ("RANKS 1 MPI", "find_package(MPI)"),
        ("PERCENT 0", "above 0 and at most 100"),
        ("PERCENT 5 MEMORY 5", "exclude each other"),
        ("RANKS 1)\ngpu_sharding_param(t rank VALUES 1", "rename the parameter 'rank'"),
    ],
)
@pytest.mark.once
def test_a_mistake_with_ranks_or_shares_stops_the_configure(project, options, message):
    project.declare(f"gpu_sharding_add_test(NAME t COMMAND true {options})")
    project.cmake().failed("CMakeLists.txt:10", message)


@pytest.mark.once
@pytest.mark.slow
def test_the_ring_passes_and_fails_promptly_when_a_rank_is_wrong_crashes_or_hangs(tmp_path):
    project = example(tmp_path, "ring")
    project.env.update(OPEN_MPI, MARKER=f"marker{tmp_path}/")
    project.cmake().ok()
    project.make()
    kinds = [
        "posix",
        *(["mpi"] if shutil.which("mpiexec") else []),
        *(["shmem"] if shutil.which("oshcc") else []),
    ]
    verdicts = project.ctest("-j4", "--output-on-failure").ok().verdicts
    assert verdicts == {f"ring_{kind}/ranks={n}": "Passed" for kind in kinds for n in (2, 4, 8)}

    project.ctest("-R", "posix/ranks=2", wrapper="timeout 20").ok()
    faults = {"wrong": "rank 2 exited with code 0, but", "crash": "rank 1 was killed by SIGABRT"}
    for fault, says in faults.items():
        result = project.ctest("-j4", "--output-on-failure", "-R", "=4", RING_FAULT=fault).failed()
        assert result.stdout.count(says) == len(kinds) and "timed out" not in result.stdout
        assert processes_with(project.env["MARKER"]) == []
    project.cmake("-DRING_TIMEOUT=3").ok()
    result = project.ctest("-j4", "--output-on-failure", "-R", "=2", RING_FAULT="hang").failed()
    assert result.stdout.count("timed out after 3 s") == len(kinds)
    assert processes_with(project.env["MARKER"]) == []
