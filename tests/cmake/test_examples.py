import json
import re
import shutil
from collections import Counter

import pytest
from harness import A100, H100, amd, example, nvidia


def test_the_real_matrix_has_the_counts_of_the_kernels_own_validity_check(tmp_path):
    project = example(tmp_path, "blockscaled")
    result = project.cmake(target_cc=100).ok()
    assert "6,912 cases, 1,440 valid" in result.stdout and result.stderr == ""
    assert result.stdout.count("GpuSharding:") <= 6
    assert "L0 runs 72 cases, covering 259 of 259 pairs, in about " in result.stdout
    tests = project.registered(target_cc=100)
    assert Counter(t.labels == {"skip_invalid"} for t in tests.values()) == {
        True: 5472,
        False: 1440,
    }
    verdicts = project.ctest("-L", "L0", "-j2", target_cc=100).ok().verdicts
    assert Counter(verdicts.values()) == {"Passed": 72}
    cases = json.loads(project.tool("list", "--json", "--target-cc=100").stdout)["cases"]
    assert {case["selected"] for case in cases if case["parameters"]["c"] == "e2m1"} == {False}


def test_the_quickstart_computes_on_the_host_without_a_gpu(tmp_path):
    project = example(tmp_path, "quickstart")
    project.env["FAKE_NVIDIA"] = ""
    assert "using the host implementation" in project.cmake().ok().stdout
    project.make()
    result = project.ctest("-V", "-L", "L2", "-j2", target_cc=90).ok()
    assert Counter(result.verdicts.values()) == {"Passed": 3, "Skipped": 3}
    assert "21 passed, 3 xfailed" in project.merge().ok().stdout
    assert "XFAIL: the 16-bit accumulator overflows" in result.stdout


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.slow
def test_the_quickstart_compiles_for_the_gpu_that_the_probe_found(tmp_path):
    project = example(tmp_path, "quickstart")
    assert "using the CUDA implementation" in project.cmake().ok().stdout
    assert "sm_90" in project.make("--verbose").stdout
    # The stand-in driver runs no kernel, and the test must not pretend that it did.
    project.ctest("-L", "L0", "--output-on-failure").failed("CUDA implementation")


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.slow
def test_the_cuda_example_compiles_for_what_the_probe_found_or_the_user_named(tmp_path):
    project = example(tmp_path, "cuda")
    project.cmake(FAKE_NVIDIA=nvidia(A100, H100)).ok()
    assert set(re.findall(r"sm_\d+", project.make("--verbose").stdout)) == {"sm_80", "sm_90"}
    # The stand-in driver runs no kernel, so each case must start and stop at its first CUDA call.
    result = project.ctest("-L", "L0", "--output-on-failure").failed()
    assert result.stdout.count("FAILED: exited with code 1\n") == 7
    assert len(re.findall(r"^\[reduce/.*\]\n.*CUDA driver", result.stdout, re.M)) == 7
    project.cmake(device="L4").ok()
    assert set(re.findall(r"sm_\d+", project.make("--verbose").stdout)) == {"sm_89"}
    project.cmake(FAKE_NVIDIA="").failed("GPU_SHARDING_DEVICE")


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("hipcc"), reason="needs hipcc")
@pytest.mark.slow
def test_the_hip_example_compiles_for_what_the_probe_found_or_the_user_named(tmp_path):
    project = example(tmp_path, "hip")
    for env, arch in (
        ({"FAKE_AMD": amd({"arch": "gfx1030"})}, b"gfx1030"),
        ({"device": "MI210"}, b"gfx90a"),
    ):
        project.cmake(**env).ok()
        project.make()
        program = (project.build / "transpose_test").read_bytes()
        assert set(re.findall(rb"amdhsa--(gfx[0-9a-f]+)", program)) == {arch}
    assert [name for name in project.enabled("-L", "L0", device="MI210") if ",5_more-" in name]
