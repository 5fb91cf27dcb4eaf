"""The code of docs/recipes.md, run on the tutorial's project."""

import json
import re
import shutil
import xml.etree.ElementTree as ET

import pytest
import yaml  # type: ignore[import]
from harness import A100, H100, ROOT, Project, nvidia

pytestmark = pytest.mark.once

PAGE = (ROOT / "docs/recipes.md").read_text()
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
# It stands for the tutorial's program. It logs its start, and then does what $ACTION says.
SUM_TEST = """
    #include <stdlib.h>
    int main(int argc, char** argv) {
      const char* names[] = {"", "dtype", "n", "block", "unroll"};
      for (int i = 1; i < argc; ++i) setenv(names[i], argv[i], 1);
      return system("echo gpu=$CUDA_VISIBLE_DEVICES >>$LOG; eval $ACTION") != 0;
    }
"""


def blocks(heading, language="sh"):
    section = re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", PAGE, re.M | re.S)[1]
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.M | re.S)


class Desk(Project):
    """The tutorial's project with its adopted tests and its matrix, on four H100s."""

    def __init__(self, folder):
        super().__init__(folder, source=folder)
        plain = (ROOT / "examples/tutorial/CMakeLists.txt").read_text()
        added = re.findall(r"^```cmake.*?\n(.*?)^```", TUTORIAL, re.M | re.S)[:2]
        code = "".join([plain, *added]).replace("${CMAKE_SOURCE_DIR}/../..", str(ROOT))
        self.write("CMakeLists.txt", code + "gpu_sharding_install(DESTINATION tests)\n")
        self.write("sum_test.cpp", SUM_TEST)
        self.env["PATH"] = f"{folder}/tools:{self.build}/gpu-sharding/bin:{self.env['PATH']}"
        self.env.update(FAKE_NVIDIA=nvidia(*[H100] * 4), LOG=folder / "log")

    def sh(self, script, **env):
        return self.run("sh", "-ec", script, **env)

    def script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)

    def started(self):
        """The GPU of each case that has started since the last call."""
        log = self.folder / "log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.cmake().ok()
    desk.make()
    return desk


def test_the_presets_run_their_levels_and_the_one_for_an_ide_needs_no_gpu(tmp_path):
    desk = Desk(tmp_path)
    shutil.copy(ROOT / "examples/ci/CMakePresets.json", tmp_path)
    desk.write("CMakeUserPresets.json", *blocks("Presets and IDEs", "json"))
    assert len(desk.sh(*blocks("Presets and IDEs")).ok().verdicts) == 27

    def listed(preset, **env):
        text = desk.sh(f"ctest --preset {preset} --show-only=json-v1", **env).ok().stdout
        return json.loads(text[text.index("{") :])["tests"]

    assert len(listed("ide", FAKE_NVIDIA="")) == 27
    with (tmp_path / "CMakeLists.txt").open("a") as file:
        file.write('gpu_sharding_large(sum WHEN "n == 65536")\n')
    desk.cmake().ok()
    assert len(listed("nightly")) == 216 + 6


def test_debuggers_and_profilers_get_the_cases_own_command(desk):
    for tool in ("cuda-gdb", "ncu", "nsys"):
        desk.script(f"tools/{tool}", f'echo {tool} "$@"')
    program = desk.build / "sum_test"
    script = f"echo 'show args' | {blocks('Debugging a case')[0]}"
    output = desk.sh(script + blocks("Sanitizers and profilers")[1]).ok().stdout
    assert 'is "f32 1023 32 4"' in output
    assert f"cuda-gdb --args {program} f32 1023 32 4" in output
    assert f"ncu --set full -o {desk.folder}/kernel {program} f32 65536 256 4" in output
    assert f"nsys profile -o {desk.folder}/timeline {program} f32 65536 256 4" in output


def test_a_checkers_finding_fails_the_run(desk):
    desk.script("tools/compute-sanitizer", 'shift 4; "$@"; [ "$3" != "$FINDING" ]')
    script = blocks("Sanitizers and profilers")[0]
    desk.sh(script).ok()
    assert len(desk.started()) == 27 + 1
    desk.sh(script, FINDING=1023).failed("n=1023")


def test_a_flaky_case_fails_when_repeated_and_is_named_when_retried(desk):
    repeat, retry = blocks("A flaky case")
    desk.sh(repeat, ACTION="test $(wc -l <$LOG) != 5").failed()
    assert len(desk.started()) == 5
    once = "test $n != 1023 || ! mkdir $LOG.failed"
    assert "Flaky: 1 case" in desk.sh(retry, ACTION=once).ok().stdout


def test_a_gpu_that_computes_wrongly_is_retired_or_left_out(desk):
    check, hide = blocks("A bad GPU")
    desk.env["ACTION"] = "test $CUDA_VISIBLE_DEVICES != 2"
    desk.script("ci/small_kernel", desk.env["ACTION"])
    assert "Retired: GPU 2" in desk.sh(check).ok().stdout
    desk.started()
    desk.sh(hide).ok()
    assert set(desk.started()) == {"gpu=0", "gpu=1", "gpu=3"}


def killed_at_the_fifth_case(desk, script, **env):
    """Kills the script and all that it has started, as the loss of a machine does."""
    kill = "test $(wc -l <$LOG) -lt 5 || kill -KILL -$GROUP"
    desk.run("setsid", "sh", "-ec", f"export GROUP=$$\n{script}", ACTION=kill, **env).failed()
    desk.started()


def test_a_spot_runners_shard_resumes(desk):
    shard, merge = blocks("Spot runners")
    desk.env.update(SHARED=desk.folder / "shared", BUILD_NUMBER=7, FAKE_NVIDIA=nvidia(H100))
    killed_at_the_fifth_case(desk, shard)
    desk.sh(shard).ok()
    assert len(desk.started()) == 14 - 4
    desk.sh(merge).failed("shard 2/2 is missing")
    desk.sh(shard.replace("1/2", "2/2")).ok()
    assert "27 passed" in desk.sh(merge).ok().stdout


def test_a_pull_request_runs_only_what_main_has_not_proved(desk):
    main, request = (code.replace("L1", "L0") for code in blocks("A pull request in 15 minutes"))
    desk.sh(main).ok()
    desk.started()
    desk.sh(request).ok()
    assert desk.started() == [] and (desk.folder / "summary.md").exists()
    desk.write("sum_test.cpp", SUM_TEST.replace("!= 0", "> 0"))
    desk.make()
    desk.sh(request).ok()
    assert len(desk.started()) == 27


def test_a_night_needs_both_kinds_of_gpu(desk):
    run, merge = (code.replace("L2", "L0") for code in blocks("A nightly run"))
    # A case of a few milliseconds can take twice as long on a busy machine.
    merge = merge.replace("--slower-than 1.2", "--slower-than 1000")
    for night in (1, 2):
        desk.sh(run, NIGHT=night).ok()
        desk.sh(merge, NIGHT=night).failed("a100")
        desk.sh(run, NIGHT=night, FAKE_NVIDIA=nvidia(A100)).ok()
        output = desk.sh(merge, NIGHT=night).ok().stdout
    assert "Against the baseline, night-1" in output and "2 runs" in output


def test_the_dashboard_script_has_the_levels_cases_and_the_report(tmp_path):
    desk = Desk(tmp_path)
    desk.env.pop("CDASH_URL", None)
    desk.write("dashboard.cmake", *blocks("CDash", "cmake"))
    assert "PASSED. 27 cases" in desk.sh(*blocks("CDash")).ok().stdout
    (tests,) = tmp_path.glob("build-dashboard/Testing/*/Test.xml")
    names = [name.text for name in ET.parse(tests).iterfind("Testing/Test/Name")]
    assert len([name for name in names if not name.startswith("gpu_sharding/")]) == 27
    assert "report.html" in tests.with_name("Upload.xml").read_text()
    desk.sh(*blocks("CDash"), ACTION="test $n != 1023").failed("The run has failed")
    desk.write("sum_test.cpp", "does not compile")
    desk.sh(*blocks("CDash")).failed("The run has failed")


def test_the_kubernetes_job_passes_only_with_every_index_of_that_job(desk):
    def here(text):
        return re.sub(r"(?<= )/(opt/tests|results)\b", rf"{desk.folder}/\1", text)

    job = yaml.safe_load(here(*blocks("Kubernetes", "yaml")))["spec"]
    (container,) = job["template"]["spec"]["containers"]
    *shell, script = container["command"]
    desk.run("cmake", "--install", desk.build, "--prefix", desk.folder / "opt").ok()
    desk.script("tools/kubectl", "echo $JOB_UID")
    merge = here(*blocks("Kubernetes"))

    def pod(uid, index):
        env = {variable["name"]: variable.get("value", uid) for variable in container["env"]}
        return {**env, "JOB_COMPLETION_INDEX": index, "FAKE_NVIDIA": nvidia(H100)}

    killed_at_the_fifth_case(desk, script, **pod("a-1", 0))
    for index in range(job["completions"]):
        desk.sh(merge, JOB_UID="a-1").failed()
        desk.run(*shell, script, **pod("a-1", index)).ok()
    assert len(desk.started()) == 27 - 4
    assert "27 passed" in desk.sh(merge, JOB_UID="a-1").ok().stdout
    desk.sh(merge, JOB_UID="b-2").failed()
    failed = desk.run(*shell, script, ACTION="false", **pod("b-2", 0))
    assert [failed.code] == job["podFailurePolicy"]["rules"][1]["onExitCodes"]["values"]
