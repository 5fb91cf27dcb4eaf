"""Health checks, and what becomes of a device that fails one."""

import json
import random
import xml.etree.ElementTree as ElementTree

import pytest
from bad_day import KINDS, WORKER, Day
from harness import H100, MI300X, amd, nvidia, readings, uuid
from presets import in_source, write_presets

pytestmark = [pytest.mark.once]


def retired(project):
    return [entry["device"] for entry in project.merged()["retired"]]


@pytest.mark.slow
@pytest.mark.parametrize("action", ["fail", "skip", "hang"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_gpu_that_dies_at_a_random_moment_costs_no_good_case(project, kind, action):
    """Twelve tests of five seeded histories each."""
    chance = random.Random(f"{kind} {action}")
    actions = ["fail" if chance.random() < 0.1 else "pass" for _ in range(40)]
    day = Day(project, kind, actions, "TIMEOUT 3")
    for history in range(5):
        day.reset()
        gpu = chance.randrange(4)
        day.doom(gpu, chance.randint(1, 5), action)
        named = {"device": "4xH100", "health_check": day.check} if history % 2 else {}
        result = project.ctest("-j4", FAKE_WORK=5000, **named)
        assert (result.code == 0) == ("fail" not in actions), result.text
        assert day.letters() == "".join(own[0] for own in actions)
        assert f"Retired: GPU {gpu} (" in result.stdout
        assert f"Retired: GPU {gpu} (" in project.merge().stdout
        assert retired(project) == [str(gpu)]
        assert not any(case["flaky"] for case in day.cases())
        # GoogleTest goes on to the end of its batch after a skip, and cannot be paused.
        assert (
            1 <= len(day.log()) - len(actions) <= (10 if (kind, action) == ("gtest", "skip") else 5)
        )


@pytest.mark.sanitize
@pytest.mark.parametrize("kind", KINDS)
def test_a_healthy_run_checks_nothing(project, kind):
    Day(project, kind, ["pass"] * 8)
    project.ctest("-j4", health_check=f"touch {project.folder}/checked").ok()
    assert not (project.folder / "checked").exists()


@pytest.mark.sanitize
@pytest.mark.parametrize("kind", KINDS)
def test_a_case_that_ruins_two_devices_fails_and_is_not_moved_again(project, kind):
    day = Day(project, kind, ["killer"] + ["pass"] * 7)
    project.ctest("-j4").failed()
    assert day.letters() == "fppppppp"
    assert "two GPUs went bad under it" in day.cases()[0]["note"]
    assert sorted(retired(project)) == sorted(day.gpus_of(0)) and len(day.gpus_of(0)) == 2


def test_a_case_is_not_blamed_for_a_second_device_that_was_bad_before(project):
    day = Day(project, "plain", ["pass"])
    for gpu in range(3):
        (day.folder / f"trouble{gpu}").write_text("999")
    project.ctest().ok()
    assert (day.gpus_of(0), retired(project)) == (["0", "3"], ["0", "1", "2"])


@pytest.mark.sanitize
@pytest.mark.parametrize("action", ["fail", "skip"])
@pytest.mark.parametrize("kind", KINDS)
def test_without_a_good_device_the_rest_fails_without_running(project, kind, action):
    day = Day(project, kind, ["pass"] * 12, gpus=1)
    day.doom(0, 3, action)
    project.ctest("--output-on-failure").failed("no good GPU is left", "cuMemAlloc_v2 returned 999")
    assert sorted(day.letters()) == sorted("pp" + "m" * 10)
    assert len(day.log()) <= (12 if (kind, action) == ("gtest", "skip") else 6)
    project.merge().failed("10 cases have no result", "no good GPU is left")

    for name in "doom0", "trouble0":
        (day.folder / name).unlink()
    project.ctest("--rerun-failed").ok()
    assert "Flaky" not in project.merge().ok().stdout


@pytest.mark.parametrize(
    "trouble, reason",
    [
        ("999", "returned 999"),
        ("garble", "came back changed"),
        ("crash", "killed by SIGSEGV"),
        ("hang", "timed out after 2 s"),
    ],
)
@pytest.mark.parametrize("vendor", ["nvidia", "amd", "ascend"])
def test_the_round_trip_finds_a_bad_device_of_each_vendor(project, vendor, trouble, reason):
    sick = {"trouble": project.write("trouble", trouble)}
    chip = {"soc": "Ascend910B4", "memory": 1 << 35}
    variable, devices = {
        "nvidia": ("CUDA", {"FAKE_NVIDIA": nvidia(H100 | sick, H100)}),
        "amd": ("ROCR", {"FAKE_AMD": amd(MI300X | sick, MI300X)}),
        "ascend": ("ASCEND_RT", {"FAKE_ASCEND": readings(chip | sick, chip)}),
    }[vendor]
    project.env.update({"FAKE_NVIDIA": ""} | devices)
    project.configure(f"""
        gpu_sharding_add_test(NAME t COMMAND sh -c [[test ${variable}_VISIBLE_DEVICES = 1]])
        gpu_sharding_add_test(NAME wrong COMMAND false)
    """)
    project.ctest(probe_timeout=2).failed()
    merged = project.merged()
    assert [case["verdict"] for case in merged["cases"]] == ["passed", "failed"]
    assert [(r["device"], reason in r["reason"]) for r in merged["retired"]] == [("0", True)]


@pytest.mark.parametrize(
    "trouble, check",
    [("2", None), ("46", None), ("999", "/no/such/check"), ("999", "sh -c no_such_check")],
)
def test_a_check_that_cannot_be_made_retires_nothing(project, trouble, check):
    day = Day(project, "plain", ["pass"])
    (day.folder / "trouble0").write_text(trouble)
    project.ctest("--output-on-failure", health_check=check).failed("could not be checked")
    assert (day.letters(), retired(project)) == ("f", [])


@pytest.mark.parametrize("settings", [{"health_check": "none"}, {"device": "4xH100"}])
def test_nothing_is_checked_if_checks_are_off_or_the_devices_are_only_named(project, settings):
    day = Day(project, "plain", ["pass"])
    day.doom(0)
    project.ctest(**settings).failed()
    assert (day.letters(), retired(project)) == ("f", [])


def test_a_check_sees_one_device_and_none_of_the_cases_variables(project):
    options = "GPUS 2 ENVIRONMENT OWN=1 PROPERTIES ENVIRONMENT_MODIFICATION FAKE_NVIDIA=set:"
    Day(project, "plain", ["fail"], options)
    check = (
        f"sh -c 'echo $CUDA_VISIBLE_DEVICES $OWN ${{FAKE_NVIDIA:+has}} >> {project.folder}/seen'"
    )
    project.ctest(health_check=check, CUDA_VISIBLE_DEVICES="3,1").failed()
    assert (project.folder / "seen").read_text() == "3 has\n1 has\n"


def test_a_case_of_two_devices_keeps_the_good_one(project):
    day = Day(project, "plain", ["pass"], "GPUS 2", gpus=3)
    day.doom(0)
    project.ctest().ok()
    assert (day.gpus_of(0), retired(project)) == (["0,1", "1,2"], ["0"])


@pytest.mark.parametrize(
    "kind, options, rules",
    [
        ("plain", "", "gpu_sharding_xfail(m REASON known)"),
        ("plain", "EXPECT_EXIT nonzero", ""),
        ("adopted", "", "set_tests_properties(t0 PROPERTIES WILL_FAIL ON)"),
        ("adopted", "", "set_tests_properties(t0 PROPERTIES PASS_REGULAR_EXPRESSION wrong)"),
    ],
)
def test_a_dead_gpu_does_not_give_a_case_the_failure_that_it_expects(project, kind, options, rules):
    day = Day(project, kind, ["pass"], options, rules, gpus=1)
    day.doom(0)
    project.ctest().failed()
    project.merge().failed("no good GPU is left")


@pytest.mark.parametrize("kind", ["plain", "gtest", "adopted"])
def test_the_output_on_a_bad_device_is_not_held_against_the_next_attempt(project, kind):
    own = 'PROPERTIES FAIL_REGULAR_EXPRESSION "wrong result|boom"'
    options, rules = ("", f"set_tests_properties(t0 t1 {own})") if kind == "adopted" else (own, "")
    Day(project, kind, ["pass", "pass"], options, rules).doom(0)
    project.ctest().ok()
    project.merge().ok()


@pytest.mark.parametrize("kind", ["plain", "adopted"])
def test_a_hang_under_ctests_own_limit_is_checked_too(project, kind):
    day = Day(project, kind, ["pass"])
    day.doom(0, 1, "hang")
    project.ctest("--timeout", "2").ok()
    assert day.gpus_of(0) == ["0", "1"]


def test_a_fault_at_the_end_of_a_process_on_a_bad_device_is_not_held_against_its_cases(project):
    day = Day(project, "worker", ["pass"] * 4, gpus=2)
    script = project.write(
        "wrap", f'"$@"; [ $CUDA_VISIBLE_DEVICES = 1 ] || ! echo 999 > {day.folder}/trouble0'
    )
    project.ctest(wrapper=f"sh {script}").ok()
    project.merge().ok()
    assert all(day.gpus_of(at)[-1] == "1" for at in range(4))


def test_a_case_moves_only_within_the_users_resource_spec(project):
    day = Day(project, "plain", ["pass"])
    day.doom(0)
    gpus = [{"id": id, "slots": 100} for id in "03"]
    spec = json.dumps({"version": {"major": 1, "minor": 0}, "local": [{"gpus": gpus}]})
    project.ctest("--resource-spec-file", project.write("spec.json", spec)).ok()
    assert day.gpus_of(0) == ["0", "3"]


def test_a_case_stays_on_its_gpu_if_an_included_preset_names_a_spec(project):
    day = Day(project, "plain", ["pass"])
    day.doom(0)
    gpus = [{"id": "0", "slots": 100}]
    spec = json.dumps({"version": {"major": 1, "minor": 0}, "local": [{"gpus": gpus}]})
    execution = {"resourceSpecFile": str(project.write("spec.json", spec))}
    write_presets(project, {"execution": execution}, version=4)
    (project.source / "CMakePresets.json").rename(project.source / "inner.json")
    project.write("CMakePresets.json", json.dumps({"version": 4, "include": ["inner.json"]}))
    in_source(project, "ctest", "--preset", "0").failed()
    assert day.gpus_of(0) == ["0"]


def test_many_skips_share_their_checks(project):
    Day(project, "worker", ["skip"] * 99 + ["pass"], gpus=1)
    project.ctest(health_check=f"sh -c 'echo >> {project.folder}/checks'").ok()
    assert len((project.folder / "checks").read_text()) <= 6


def test_a_skip_is_not_recorded_before_its_device_is_checked(project):
    project.configure(f"""
        gpu_sharding_add_test(NAME good COMMAND true)
        gpu_sharding_add_test(NAME skips COMMAND "{WORKER}" skip)
    """)
    project.ctest(health_check="sh -c 'kill -9 $PPID'").failed()
    project.merge().failed("1 case has no result")


def test_every_report_names_the_retired_device(project):
    day = Day(project, "plain", ["pass"])
    day.doom(0)
    project.ctest(health_check=day.check.replace("'test", """'echo "<Xid 79>"; test""")).ok()
    project.merge("--junit", "r.xml", "--html", "r.html").ok()
    (entry,) = project.merged()["retired"]
    assert (entry["uuid"], entry["cases"]) == (uuid(0), day.names)
    assert entry["reason"] == "GPU_SHARDING_HEALTH_CHECK exited with code 1: <Xid 79>"
    assert entry["text"] in ElementTree.parse(project.folder / "r.xml").findtext(".//system-out")
    assert "\\u003cXid 79>" in (project.folder / "r.html").read_text()
    assert (day.cases()[0]["attempts"], day.cases()[0]["earlier"]) == (2, ["void"])


def test_a_check_runs_in_the_shells_directory_and_a_missing_one_is_told_at_the_start(project):
    Day(project, "plain", ["fail"])
    (project.folder / "check.sh").write_text("exit 0")
    assert "retired" not in project.ctest("-V", health_check="sh check.sh").failed().text
    project.ctest(health_check="./chek.sh").failed("'./chek.sh' is no program that can be started")
