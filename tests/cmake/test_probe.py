import ctypes

import pytest
from harness import H100, MI300X, amd, fakes, nvidia, readings, uuid

SHOW = """
    gpu_sharding_add_test(NAME t COMMAND true)
    message(STATUS "<${GPU_SHARDING_DEVICE_COUNT}|${GPU_SHARDING_DEVICE_NAMES}|"
                   "${GPU_SHARDING_CUDA_ARCHITECTURES}|${GPU_SHARDING_HIP_ARCHITECTURES}>")
"""


def is_installed(library):
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


@pytest.mark.once
def test_a_driver_is_read_through_its_real_interface(project):
    t4 = {"name": "Tesla T4", "cc": 75}
    result = project.configure(SHOW, FAKE_NVIDIA=nvidia(H100, t4, H100))
    assert f"<3|{H100['name']};Tesla T4;{H100['name']}|90;75|>" in result.stdout
    expected = {
        "vendor": "nvidia",
        "name": "NVIDIA H100 80GB HBM3",
        "arch": "90",
        "cc": 90,
        "uuid": uuid(0),
        "memory": 84942979072,
        "sm_count": 132,
        "clock_hz": 1980000000,
        "memory_clock_hz": 2619000000,
        "shared_memory_per_block": 49152,
    }
    assert expected.items() <= project.probe()["devices"][0].items()
    assert "79.1 GiB" in project.tool("probe").ok().stdout


@pytest.mark.once
def test_a_fact_that_cannot_be_read_is_unknown_and_not_zero(project):
    project.configure("")
    [device] = project.probe(FAKE_NVIDIA=nvidia({"cc": 90, "mhz": 0}))["devices"]
    assert device["name"] is device["memory"] is device["clock_hz"] is None


@pytest.mark.once
def test_a_lost_device_does_not_hide_the_others(project):
    project.configure("")
    profile = project.probe(FAKE_NVIDIA=nvidia({"lost": 1}, H100))
    assert [device["uuid"] for device in profile["devices"]] == [uuid(1)]
    assert "CUDA_ERROR_UNKNOWN" in profile["problems"][0]["message"]


@pytest.mark.parametrize(
    "fault, cause, message",
    [
        (None, "no_driver", "no NVIDIA driver"),
        (34, "stub_driver", "the CUDA toolkit's stub"),
        (100, "no_device", "sees no device"),
        (802, "not_ready", "nvidia-fabricmanager"),
        (803, "version_mismatch", "kernel module"),
        (804, "version_mismatch", "forward compatibility"),
        (999, "driver_error", "CUDA_ERROR_UNKNOWN"),
        ("crash", "crash", "SIGSEGV"),
        ("exit", "crash", "exited with code 0"),
        ("hang", "hang", "timed out after 0.5 s"),
    ],
)
@pytest.mark.once
def test_each_failure_has_its_own_message_and_none_fails_the_configure(
    project, fault, cause, message
):
    if fault is None and is_installed("libcuda.so.1"):
        pytest.skip("this machine has an NVIDIA driver")
    env = {"FAKE_CUDA_FAULT": fault} if fault else {"LD_LIBRARY_PATH": fakes("hip7")}
    env["probe_timeout"] = 0.5 if fault == "hang" else None
    result = project.configure(SHOW, **env)
    assert "<0|||>" in result.stdout and message in result.stdout
    assert project.probe(**env)["problems"][0]["cause"] == cause
    project.ctest("--output-on-failure", **env).failed(message)


def test_a_saved_profile_stands_in_for_the_machine(project):
    project.configure(SHOW)
    (project.folder / "h100.json").write_text(project.tool("probe", "--json").stdout)
    assert "|90|>" in project.cmake(device="h100.json", FAKE_CUDA_FAULT="crash").ok().stdout
    assert project.enabled(device="h100.json", FAKE_CUDA_FAULT="crash") == {"t"}


@pytest.mark.parametrize("fault", ["crash", "hang", 803])
@pytest.mark.once
def test_one_vendors_failure_does_not_hide_anothers_devices(configured, fault):
    others = {"FAKE_AMD": amd(MI300X), "FAKE_ASCEND": readings({"soc": "Ascend910B4"})}
    env = {"FAKE_CUDA_FAULT": fault, "probe_timeout": 2, **others}
    assert [device["vendor"] for device in configured.probe(**env)["devices"]] == ["amd", "ascend"]
    assert "; but " in configured.cmake(**env).ok().stdout


def test_the_variables_name_each_vendors_architectures(project):
    result = project.configure(SHOW, FAKE_AMD=amd(MI300X, MI300X))
    assert f"<3|{H100['name']};{MI300X['name']};{MI300X['name']}|90|gfx942>" in result.stdout


class TestTheCache:
    @pytest.fixture
    def starts(self, project):
        """Runs ctest, and gives how often it started the CUDA driver."""
        project.configure(SHOW)
        log = project.folder / "starts"

        def run(*prefix, **env):
            log.write_text("")
            project.run(
                *prefix, "ctest", "--test-dir", project.build, "-N", FAKE_LOG=log, **env
            ).ok()
            return log.read_text().count("FAKE_CUDA")

        assert run() == 1
        return run

    def test_spares_the_driver_whatever_the_settings(self, starts):
        assert starts() == starts(shard="1/2", seed=3) == 0

    @pytest.mark.parametrize("vendor", ["CUDA", "HIP", "ROCR", "ASCEND_RT"])
    def test_does_not_outlive_a_visibility_variable(self, starts, vendor):
        assert starts(**{f"{vendor}_VISIBLE_DEVICES": 0}) == 1

    @pytest.mark.parametrize(
        "change",
        ["hostname elsewhere", "mount --bind /etc/hostname /proc/sys/kernel/random/boot_id"],
    )
    def test_does_not_cross_machines_or_boots(self, project, starts, change):
        if project.run("unshare", "-rmu", "sh", "-c", change).code != 0:
            pytest.skip("needs namespaces")
        # Within one namespace, so that the change is all that differs.
        ctest = '"$@"; : > "$FAKE_LOG"'
        assert starts("unshare", "-rmu", "sh", "-c", f'{ctest}; "$@"', "sh") == 0
        assert starts("unshare", "-rmu", "sh", "-c", f'{ctest}; {change}; "$@"', "sh") == 1

    def test_keeps_no_failure(self, starts):
        assert starts(FAKE_CUDA_FAULT=802) == starts(FAKE_CUDA_FAULT=802) == 1

    def test_is_made_anew_when_damaged(self, project, starts):
        [cache] = (project.build / "gpu-sharding/probes").iterdir()
        cache.write_text(cache.read_text()[:99])
        assert (starts(), starts()) == (1, 0)
