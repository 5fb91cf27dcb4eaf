"""merge --timings: a timing for each kind of device, which only a real change moves."""

import json
import random
import shutil

import pytest
from fleet import KINDS, Fleet, case
from harness import DATA, nvidia
from records import set_seconds

pytestmark = [pytest.mark.once]

ONE = case("f32 64 8")


@pytest.fixture
def fleet(project):
    return Fleet(project)


def learn(fleet, name, seconds_of, *arguments, **env):
    """Runs, merges into t.json, and returns what merge printed and the file's text."""
    set_seconds(fleet.run(name, *arguments, **env), lambda name, _: seconds_of(name))
    notes = fleet.merge(name, "--timings", "t.json").stderr
    return notes, (fleet.folder / "t.json").read_text()


def costs(fleet, kind, path="t.json"):
    env = {"timings": fleet.folder / path, "FAKE_NVIDIA": nvidia(KINDS[kind])}
    listing = json.loads(fleet.project.tool("list", "--json", **env).ok().stdout)
    return {c["name"]: c["cost"] for c in listing["cases"]}


def test_each_kind_of_device_plans_by_its_own_timings(fleet):
    learn(fleet, "a", lambda name: 10 if name == ONE else 2)
    learn(fleet, "b", lambda _: 6, "-E", ONE, kind="T4")
    assert (costs(fleet, "H100")[ONE], costs(fleet, "H100")[case("f8 64 8")]) == (10, 2)
    assert (costs(fleet, "T4")[ONE], costs(fleet, "T4")[case("f8 64 8")]) == (30, 6)
    assert costs(fleet, "B200") == costs(fleet, "H100")


def test_noise_moves_no_timing_and_a_real_change_moves_its_own(fleet):
    noise = random.Random(1)
    _, first = learn(fleet, "a", lambda _: 4)
    assert learn(fleet, "b", lambda _: 4 * noise.uniform(0.9, 1.1)) == ("", first)
    _, changed = learn(fleet, "c", lambda name: 9 if name == ONE else 4)
    assert changed == first.replace(f'"{ONE}", 4', f'"{ONE}", 9') != first


def test_a_wrapped_run_and_a_slow_host_leave_the_timings_as_they_are(fleet):
    _, first = learn(fleet, "a", lambda _: 4, "-E", ONE)
    notes, wrapped = learn(fleet, "b", lambda name: 50 if name == ONE else 1, wrapper="env")
    assert wrapped == first and "wrapper" in notes
    notes, _ = learn(fleet, "c", lambda name: 20 if name == ONE else 8)
    assert "took 2 times their timings" in notes
    assert sorted(set(costs(fleet, "H100").values())) == [4, 10]


def test_a_lane_of_unlike_devices_keeps_one_kind_when_it_loses_a_shard(fleet):
    (fleet.folder / "t.json").write_text('{"kind": "A100+T4", "seconds": []}')
    shutil.rmtree(fleet.run("a", kind="A100", shards=2) / "A100-2")
    fleet.merge("a", "--timings", "t.json").failed()
    after = json.loads((fleet.folder / "t.json").read_text())
    assert len(after["seconds"]) == 18 and "other_kinds" not in after


@pytest.mark.sanitize
def test_a_file_with_kinds_opens_and_keeps_the_kinds_that_a_run_lacks(fleet):
    sample = DATA / "formats/timings-1-kinds.json"
    assert [costs(fleet, kind, sample)[ONE] for kind in ("H100", "T4", "A100")] == [1.5, 12, 4]
    (fleet.folder / "t.json").write_text(sample.read_text())
    after = json.loads(learn(fleet, "a", lambda _: 3, kind="B200")[1])
    assert after["other_kinds"].pop("B200")[0][1] == 3
    assert after == json.loads(sample.read_text())
