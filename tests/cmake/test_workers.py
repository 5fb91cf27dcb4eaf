"""Command matrices with BATCH, whose program runs case after case in one process."""

import json
import subprocess
from collections import Counter

import pytest
from harness import DEV_BUILD, H100, ROOT, bracket, nvidia, processes_with
from presets import in_source, including, with_preset, write_presets

pytestmark = [pytest.mark.once, pytest.mark.sanitize]

WORKER = DEV_BUILD / "fakes/worker"


def declare(project, actions, options="BATCH 100", rules="", program=WORKER):
    """Case i does action i; see tests/fakes/worker.cpp."""
    project.env["WORKER_LOG"] = project.folder / "log"
    rows = " ".join(f'{i} "{action}"' for i, action in enumerate(actions.split()))
    return project.configure(f"""
        gpu_sharding_add_matrix(m {options} COMMAND "{program}" {{what}} {{i}})
        gpu_sharding_param(m i what VALUES {rows})
        {rules}
    """)


def served(project):
    """The process, the devices and the arguments of each case that began."""
    lines = [line.split() for line in (project.folder / "log").read_text().splitlines()]
    return [
        (pid, gpu, [bytes.fromhex(w[1:]).decode() for w in words]) for pid, gpu, *words in lines
    ]


def process_sizes(project):
    return list(Counter(pid for pid, _, _ in served(project)).values())


def letters(project):
    return "".join(case["verdict"][0] for case in project.merged()["cases"])


def notes(project):
    return [case["note"] for case in project.merged()["cases"]]


@pytest.mark.parametrize(
    "actions, expected, sizes, note",
    [
        ("pass return:77 pass", "psp", [3], "SKIPPED"),
        ("pass ruin pass pass", "pfpp", [2, 2], "exited with code 1"),
        ("pass return:256 pass", "pfp", [2, 1], "exited with code 256"),
        ("pass crash pass", "pfp", [2, 1], "SIGSEGV"),
        ("pass exit:0 pass", "pfp", [2, 1], "must return its code"),
        ("pass hang pass", "pfp", [2, 1], "timed out after 1 s"),
        ("pass flood pass", "pfp", [2, 1], "timed out after 1 s"),
        ("pass garble pass", "pfp", [2, 1], "broke the protocol"),
        ("pass forge pass", "pfp", [2, 1], "exited with code 1"),
        ("pass fork pass", "pfp", [2, 1], "exited with code 1"),
        ("-p -f -p", "pfp", [2, 1], "exited with code 1"),
    ],
)
def test_each_case_has_its_own_verdict_and_a_failure_ends_its_process(
    project, actions, expected, sizes, note
):
    declare(project, actions, "BATCH 100 TIMEOUT 1")
    assert (project.ctest().code != 0) == ("f" in expected)
    assert letters(project) == expected
    assert note in notes(project)[1]
    assert process_sizes(project) == sizes
    assert not processes_with(project.folder / "log")


def test_a_process_runs_at_most_a_batch_and_the_setting_overrules_that(project):
    declare(project, "pass " * 5, "BATCH 2")
    assert len(project.ctest().ok().verdicts) == 3
    assert process_sizes(project) == [2, 2, 1]
    (project.folder / "log").unlink()
    assert len(project.ctest(batch=1).ok().verdicts) == 5


@pytest.mark.parametrize(
    "rule, sizes",
    [
        ("gpu_sharding_defaults(BATCH 9)\ngpu_sharding_add_test(NAME t COMMAND true)", [4]),
        ('gpu_sharding_set(m WHEN "i > 0" BATCH 9)', [1, 3]),
    ],
)
def test_batch_is_an_option_like_the_others(project, rule, sizes):
    declare(project, "pass " * 4, "", rule)
    project.ctest().ok()
    assert sorted(process_sizes(project)) == sizes


def test_each_case_has_its_own_output_patterns_and_time_limit(project):
    rules = """
        gpu_sharding_set(m WHEN "i in (0, 1)" PASS_MATCH right)
        gpu_sharding_set(m TIMEOUT "0.1 if i == 4 else 30 + i")
    """
    declare(project, "say:right pass say:NaN nap nap say:none", "BATCH 9 FAIL_MATCH NaN", rules)
    result = project.ctest("--output-on-failure").failed("[m/i=2/what=say:NaN]\nNaN\n")
    assert len(result.verdicts) == 1
    assert letters(project) == "pffpfp"
    junit = project.folder / "junit.xml"
    project.merge("--junit", junit)
    assert ">NaN\n" in junit.read_text()


def test_a_failure_is_reproduced_by_hand_and_rerun_by_name(project):
    declare(project, "pass fail pass")
    project.ctest().failed()
    command = project.merged()["patterns"][0]["command"]
    assert "worker=" not in command
    assert project.run("sh", "-c", command).code == 1
    assert list(project.ctest("-R", "i=1/").verdicts) == ["m/i=1/what=fail"]


def test_arguments_arrive_unchanged(project):
    texts = ["", "a b", "two\nlines", "back\\nslash\\", "case 1 0", "x" * 100_000, "é'\"$;"]
    project.env["WORKER_LOG"] = project.folder / "log"
    words = " ".join(bracket(text) for text in texts)
    project.configure(
        f"""
        gpu_sharding_add_matrix(m BATCH 9 COMMAND "{WORKER}" pass {{i}} {words})
        gpu_sharding_param(m i VALUES 1 2)
    """.replace("\n        ", "\n")
    )
    project.ctest().ok()
    assert [words for _, _, words in served(project)] == [["pass", i, *texts] for i in "12"]
    assert process_sizes(project) == [2]


def test_cases_share_a_process_only_if_it_would_start_alike(project):
    declare(project, "pass " * 6, 'BATCH 9 ENVIRONMENT "PARITY={i % 2}"')
    project.ctest().ok()
    parities = {(pid, int(words[1]) % 2) for pid, _, words in served(project)}
    assert len(parities) == len(process_sizes(project)) == 2


@pytest.mark.parametrize(
    "rule",
    [
        'gpu_sharding_xfail(m WHEN "i == 1" EXIT_CODE 3)',
        'gpu_sharding_set(m WHEN "i == 1" EXPECT_EXIT 3)',
    ],
)
def test_a_case_that_is_to_fail_has_a_process_of_its_own(project, rule):
    declare(project, "pass exit:3 pass", rules=rule)
    project.ctest().ok()
    assert sorted(process_sizes(project)) == [1, 2]


@pytest.mark.parametrize("cases", [1, 50])
def test_a_program_that_is_no_worker_fails_and_is_told_how_to_be_one(project, cases):
    script = project.write("plain", '#!/bin/sh\necho started >>"$WORKER_LOG"\n')
    script.chmod(0o755)
    declare(project, "pass " * cases, program=script)
    project.ctest("--output-on-failure").failed("gpu_sharding::serve", "remove BATCH")
    assert letters(project) == "f" * cases
    assert (project.folder / "log").read_text().count("started") <= 2


@pytest.mark.parametrize(
    "when, action, message",
    [
        ("FAKE_END", "return:3", "after its last case, the worker exited with code 3"),
        ("FAKE_END", "return:77", "exited with code 77"),
        ("FAKE_END", "crash", "SIGSEGV"),
        ("FAKE_END", "hang", "timed out"),
        ("FAKE_END", "say:NaN", "FAIL_MATCH"),
        ("FAKE_START", "say:NaN", "FAIL_MATCH"),
    ],
)
@pytest.mark.parametrize("actions", ["pass", "pass pass"])
def test_what_goes_wrong_outside_the_cases_fails_the_run(project, when, action, message, actions):
    declare(project, actions, "BATCH 9 TIMEOUT 1 FAIL_MATCH NaN")
    project.ctest(**{when: action}).failed()
    project.merge().failed(message)


def test_a_worker_that_skips_before_it_serves_skips_its_cases(project):
    declare(project, "pass pass")
    project.ctest(FAKE_START="return:77").failed("every GPU case skipped itself")
    assert letters(project) == "ss"


def test_output_that_a_wrapper_relays_is_never_taken_for_another_cases(project):
    relay = project.write("relay", '#!/bin/bash\nset -o pipefail\n"$@" | (sleep 0.2; cat)\n')
    relay.chmod(0o755)
    declare(project, "say:absent return:1 nap", "BATCH 9 SKIP_MATCH absent")
    project.ctest(wrapper=relay).failed()
    assert letters(project) == "sfp"


def test_a_case_in_a_batch_has_the_time_limit_that_ctest_would_give_it(project):
    declare(project, "pass nap")
    project.ctest("--timeout", "0").ok()
    base = {"execution": {"timeout": 1}, "hidden": True}
    write_presets(project, base, {"inherits": ["0"]})
    presets = project.source / "CMakePresets.json"
    presets.write_text(presets.read_text().replace("{", "{ // CMake lets this pass.\n", 1))
    declare(project, "pass hang")
    in_source(project, "ctest", "--preset", "1").failed()
    assert notes(project)[1].endswith("timed out after 1 s")
    (project.build / "DartConfiguration.tcl").write_text("TimeOut: 2\n")
    project.ctest().failed()
    assert notes(project)[1].endswith("timed out after 2 s")


def test_a_union_of_places_and_names_reaches_a_case_in_a_batch(project):
    declare(project, "pass pass fail")
    project.ctest("-U", "ON", "-I", "1,1", "-R", "i=2/").failed("m/i=2/what=fail")
    union = including(name="i=2/", index={"start": 1, "end": 1}, useUnion=True)
    with_preset(project, union).failed("m/i=2/what=fail")


def test_a_limit_that_starts_at_a_match_is_for_one_case(project):
    declare(project, "pass pass", 'BATCH 9 PROPERTIES TIMEOUT_AFTER_MATCH "9;go"')
    assert len(project.ctest().ok().verdicts) == 2


def test_a_shell_script_can_speak_the_protocol(project):
    page = (ROOT / "docs/worker-protocol.md").read_text()
    script = project.write("worker.sh", page.split("```sh\n")[1].split("```")[0])
    project.configure(f"""
        gpu_sharding_add_matrix(m BATCH 9 COMMAND sh "{script}" {{a}} {{b}})
        gpu_sharding_param(m a b VALUES x x   x y   "p q" "p q")
    """)
    assert len(project.ctest().failed().verdicts) == 1
    assert letters(project) == "pfp"
    assert project.run("sh", script, "x", "x").code == 0


def test_batches_are_cut_for_the_devices_and_by_cost(project):
    project.env["FAKE_NVIDIA"] = nvidia(*[H100] * 4)
    declare(project, "nap " + "pass " * 12, 'BATCH 100 COST "40 if i == 0 else 10"')
    costs = [test.properties["COST"] for test in project.registered().values()]
    assert costs == [40] * 4
    project.ctest("-j4").ok()
    assert sorted(process_sizes(project)) == [1, 4, 4, 4]
    assert len({gpu for _, gpu, _ in served(project)}) > 1


def test_a_batch_that_was_listed_can_be_run_by_its_name_and_rerun(project):
    project.env["FAKE_NVIDIA"] = nvidia(H100, H100)
    declare(project, "pass " * 9 + "fail", rules="gpu_sharding_level(m L0 RATIO 0.5)")
    name = next(name for name in project.enabled("-L", "L0") if "_more-" in name)
    assert list(project.ctest("-R", f"^{name}$").verdicts) == [name]
    project.tool("explain", name).failed("is a batch", name.split(",")[0])
    project.ctest("-j2").failed()
    project.ctest("--rerun-failed").failed()
    assert letters(project) == "p" * 9 + "f"


def test_a_dashboard_script_gets_batches_only_if_it_asks_for_them(project):
    declare(project, "pass fail pass")
    assert "GPU_SHARDING_BATCH=" in project.dashboard("i=[12]").text
    assert letters(project) == "fp"
    (project.folder / "log").unlink()
    project.dashboard(".", batch=9)
    assert process_sizes(project) == [2, 1]


def test_each_variant_is_a_worker_of_its_own(project):
    project.declare(
        f"""
        gpu_sharding_add_matrix(m BATCH 9 COMMAND {{variant}} {{i}})
        gpu_sharding_param(m i VALUES 1..3)
        gpu_sharding_param(m kind VALUES 1 2)
        gpu_sharding_variants(m PARAMS kind SOURCES "{ROOT}/benchmarks/stand_in.cpp"
                              LINK_LIBRARIES GpuSharding::worker)
        """,
        "CXX",
    ).cmake().ok()
    project.make("--target", "m.1")
    project.ctest("--output-on-failure").failed("its variant is not built")
    assert letters(project) == "pfpfpf"


def test_batch_is_an_argument_within_a_command_as_it_was(project):
    body = f'gpu_sharding_add_matrix(m COMMAND "{WORKER}" pass BATCH 5)'
    assert "write BATCH before COMMAND" in project.declare(body).cmake().ok().stderr
    explained = json.loads(project.tool("explain", "m", "--json").ok().stdout)
    assert explained["command"][1:] == ["pass", "BATCH", "5"]
    project.declare("gpu_sharding_add_matrix(m BATCH 0 COMMAND x)").cmake().failed("1 or more")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_header_takes_an_old_dialect_and_constant_arguments(tmp_path, compiler):
    source = tmp_path / "main.cpp"
    source.write_text(
        "#include <gpu_sharding/worker.h>\n"
        "int main(int argc, const char** argv) {\n"
        "  return gpu_sharding::serve(argc, argv, [](int n, const char**) { return n - 1; });\n}\n"
    )
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-fsyntax-only"]
    subprocess.run([compiler, *flags, f"-I{ROOT}/cmake/GpuSharding/include", source], check=True)
