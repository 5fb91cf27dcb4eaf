import json

import pytest

pytestmark = pytest.mark.once

START = "gemm/dtype=f8/m=1024/tile=128x256/layout=nt"


def declare(project, fails, rules=""):
    """The program logs its device and its case, and fails if the shell's condition holds."""
    script = project.write(
        "gemm.sh",
        f"""
        dtype=$1 m=$2 rows=$3 layout=$4
        echo "$CUDA_VISIBLE_DEVICES $GPU_SHARDING_CASE_NAME" >> "$REPORTS/log"
        echo noise
        if {fails}; then exit 3; fi
        """,
    )
    project.configure(f"""
        gpu_sharding_add_matrix(gemm SKIP_RETURN_CODE 9 TIMEOUT 2
                                COMMAND sh {script} {{dtype}} {{m}} {{tile[0]}} {{layout}})
        gpu_sharding_param(gemm dtype VALUES f32 f16 f8 i8)
        gpu_sharding_param(gemm m VALUES 4096 64 100 256 1024)
        gpu_sharding_param(gemm tile VALUES "(128,256)" "(64,64)" "(256,64)" "(64,256)")
        gpu_sharding_param(gemm layout VALUES nn nt tn)
        {rules}
    """)


def narrow(project, *flags):
    return json.loads(project.tool("narrow", "--json", START, *flags).stdout)


def log(project):
    return [line.split() for line in (project.folder / "log").read_text().splitlines()]


def test_the_condition_and_the_smallest_case_come_from_valid_runs_on_a_device(project):
    rules = """
        gpu_sharding_invalid(gemm WHEN "m < tile[0]")
        gpu_sharding_mark(gemm PARAM dtype VALUES i8 ARCH 80)
        gpu_sharding_large(gemm WHEN "m == 4096")
        gpu_sharding_xfail(gemm WHEN "dtype == 'f32' and layout == 'tn'")
    """
    declare(project, '[ $dtype = f8 -a $rows -ge 128 ] || [ "$dtype$layout" = f32tn ]', rules)
    result = project.tool("narrow", "--json", START).ok()
    found = json.loads(result.stdout)
    assert found["when"] == "dtype == 'f8' and tile[0] >= 128" and found["result"] == "narrowed"
    assert found["smallest"] == "gemm/dtype=f8/m=256/tile=256x64/layout=nn"
    assert found["runs"] == len(log(project)) == len(result.stderr.splitlines())
    assert {device for device, _ in log(project)} == {"0"} and "noise" not in result.text
    listed = json.loads(project.tool("list", "--json").ok().stdout)["cases"]
    allowed = {case["name"] for case in listed if case["selected"] and not case["xfail"]}
    assert {name for _, name in log(project)} <= allowed
    assert not project.results.exists()
    verdicts = project.ctest(where=found["when"]).failed().verdicts
    assert {verdict for name, verdict in verdicts.items() if name.startswith("gemm")} == {"Failed"}


@pytest.mark.parametrize(
    "fails, result, words",
    [
        ("false", "passes", "passes here"),
        ("exit 9", "skipped", "skipped here"),
        ('[ $(wc -l < "$REPORTS/log") = 1 ]', "flaky", "is flaky"),
        ("[ $dtype = f8 -o $layout = nt ]", "several_causes", "more than one cause"),
    ],
)
def test_it_says_so_rather_than_guess(project, fails, result, words):
    declare(project, fails)
    project.tool("narrow", START).failed(words)
    (project.folder / "log").unlink()
    found = narrow(project)
    assert (found["result"], found["when"]) == (result, None)


def test_the_case_that_it_names_for_the_next_cause_has_only_that_one(project):
    declare(project, "[ $dtype = f8 -o $layout = nt ]")
    first = narrow(project)
    second = json.loads(project.tool("narrow", "--json", first["other"]).stdout)
    causes = {first["one_cause"], second["when"] or second["one_cause"]}
    assert causes == {"dtype == 'f8'", "layout == 'nt'"}


def test_a_hang_is_a_failure(project):
    declare(project, "[ $m = 1024 -a $layout = nt -a $dtype = f8 -a $rows = 128 ] && sleep 60")
    assert narrow(project, "--max-runs=2")["result"] == "unfinished"
    assert "run 1: failed" in project.tool("narrow", START, "--max-runs=1").stderr


def test_a_case_that_cannot_be_narrowed_is_refused(project):
    rules = """
        gpu_sharding_invalid(gemm WHEN "m == 1024" REASON "too wide")
        gpu_sharding_add_test(NAME single COMMAND false)
    """
    declare(project, "true", rules)
    project.tool("narrow", START).failed("cannot run: too wide")
    project.tool("narrow", "single").failed("only case")
    project.tool("narrow", "gemm/dtype=f9").failed("unknown case")
    project.tool("narrow", START, "--max-runs=0").failed("not a number of runs")


def test_a_program_that_is_not_built_is_no_cause(project):
    project.configure("""
        gpu_sharding_add_matrix(m COMMAND ${CMAKE_BINARY_DIR}/missing {a})
        gpu_sharding_param(m a VALUES 1 2)
    """)
    project.tool("narrow", "m/a=1").failed("nothing to narrow", "is it built?")
