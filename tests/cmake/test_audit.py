import json

import pytest
from harness import DATA, example

pytestmark = pytest.mark.once

BODY = """
    gpu_sharding_add_matrix(g COMMAND true {dtype} {m} COST m)
    gpu_sharding_param(g dtype VALUES f16 f8 f4)
    gpu_sharding_param(g m VALUES 16 4096)
    gpu_sharding_mark(g PARAM dtype VALUES f8 ARCH 89+)
    gpu_sharding_mark(g PARAM dtype VALUES f4 ARCH 100+)
    gpu_sharding_level(g L0 FILTER "m < 100")
    gpu_sharding_xfail(g WHEN "m > 5000")
    gpu_sharding_large(g WHEN "device.memory < 50 * GB and m > 100")
"""


def audit(project, *arguments):
    return json.loads(project.tool("audit", "--json", *arguments, FAKE_NVIDIA="").ok().stdout)


def test_the_real_matrix_has_a_dead_row_and_none_of_it_runs_on_an_h100(tmp_path):
    project = example(tmp_path, "blockscaled")
    project.env["FAKE_NVIDIA"] = ""
    project.cmake("-DGPU_SHARDING_TARGET_CC=100").ok()
    dead_row = "Never valid: ab=e2m1, c=e2m1, sf=e4m3 (the output cannot be 4-bit)"
    for devices in (["H100"], ["H100", "B200"]):
        text = project.tool("audit", *(f"--device={d}" for d in devices)).ok().stdout
        assert "(90): none runs (5,472 invalid, 1,440 for other architectures)" in text
        assert [line.strip() for line in text.splitlines() if "Never v" in line] == [dead_row]
        assert "Never runs" not in text
    assert "(100): 1,440 run" in text


def test_what_runs_on_none_of_the_devices_is_found_for_each_level(project):
    project.configure(BODY)
    [matrix] = audit(project, "--device", "A100", "--device", DATA / "formats/profile-1.json")[
        "matrices"
    ]
    assert [(v["value"], v["skip"]) for v in matrix["dead_values"]] == [("dtype=f4", "skip_arch")]
    assert matrix["levels"]["L0"]["values"] == ["dtype=f4", "m=4096"]
    assert matrix["levels"]["L1"]["cases"] == ["g/dtype=f4/m=16", "g/dtype=f4/m=4096"]
    assert audit(project, "--device", "A100", "B200")["matrices"][0]["dead_values"] == []


def test_a_rule_that_holds_on_no_device_is_found_with_its_line(project):
    project.configure(BODY)
    for devices, lines in ((["B200"], [17, 16]), (["B200", "L4"], [16])):
        rules = audit(project, "--device", *devices)["matrices"][0]["idle_rules"]
        assert [rule["rule"] for rule in rules] == [f"CMakeLists.txt:{line}" for line in lines]
    project.tool("audit", "--device=B200", "--strict").failed("Never holds: m > 5000", "2 findings")


def test_values_share_a_line_and_those_left_out_on_purpose_are_no_findings(project):
    project.configure("""
        gpu_sharding_add_matrix(g COMMAND true {m})
        gpu_sharding_param(g m VALUES 1..4)
        gpu_sharding_large(g WHEN "m > 2")
    """)
    text = project.tool("audit", "--strict", "--target-cc=90", FAKE_NVIDIA="").ok().stdout
    assert "Never runs: m=3; m=4 (" in text and "On capability 90: 2 run" in text


def test_a_list_of_another_machine_is_noticed(project):
    project.configure(BODY)
    saved = project.write("before.json", project.tool("list", "--json", "--device=A100").stdout)
    assert "was saved for 1 x NVIDIA A100" in project.tool("audit", "--against", saved).ok().stderr
    other_seed = project.tool("audit", "--against", saved, "--device=A100", seed=4)
    assert "seed 0" in other_seed.stderr and "seed 4" in other_seed.stderr
    project.tool("audit", "--against", saved, "--strict").failed("--strict")


def test_without_a_gpu_the_devices_must_be_named(project):
    project.configure(BODY)
    project.tool("audit", FAKE_NVIDIA="").failed("no GPU found", "--device")


def test_a_change_is_shown_in_cases_and_time(project):
    project.configure(BODY)
    saved = project.write("before.json", project.tool("list", "--json", "--device=H100").stdout)
    project.configure(BODY.replace("16 4096", "32 64 4096"))
    levels = audit(project, "--against", saved, "--device=H100")["levels"]
    assert levels["L0"]["removed"] == {
        "cases": ["g/dtype=f16/m=16", "g/dtype=f8/m=16"],
        "seconds": 32,
    }
    assert levels["L1"]["added"]["seconds"] == 192 and levels["L1"]["after"]["cases"] == 6
    text = project.tool("audit", "--against", saved).ok().stdout
    assert "L0: 2 cases (32 s) before, now 4 cases (3.2 min)\n  adds 4 cases (3.2 min)" in text


def test_a_saved_list_that_is_not_whole_is_refused(project):
    project.configure(BODY)
    part = project.tool("list", "--json", "--deselect-not-run", "--shard=1/2").stdout
    for text, message in ((part, "lacks some cases"), (part[:50], "not valid JSON")):
        project.tool("audit", "--against", project.write("l.json", text)).failed("l.json", message)


def test_a_list_of_version_1_still_opens(configured):
    levels = audit(configured, "--against", DATA / "formats/list-1.json", "--device=L4")["levels"]
    assert levels["L1"]["removed"] == {"cases": ["g/m=1", "g/m=2", "g/m=3"], "seconds": 3}
