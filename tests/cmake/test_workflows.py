"""The workflows of examples/ci, run by small models of their services.

The models run the scripts for real, and keep artifacts and caches in folders. They know only the
keywords that the workflows use.
"""

import itertools
import re
import shutil

import pytest
import yaml  # type: ignore[import]
from harness import A100, H100, ROOT, nvidia

pytestmark = [pytest.mark.once, pytest.mark.slow]

CI = ROOT / "examples/ci"
# Each case logs its start. The case $BROKEN fails, and the start after $LIMIT others kills its job.
CASE = """
    echo "$1" >>"$LOG"
    [ -z "$LIMIT" ] || [ "$(wc -l <"$LOG")" -le "$LIMIT" ] || kill -KILL "-$JOB"
    [ "$1" != "$BROKEN" ]
"""
BODY = """
    gpu_sharding_add_matrix(g INPUTS case.sh COMMAND sh ${CMAKE_SOURCE_DIR}/case.sh {m})
    gpu_sharding_param(g m VALUES 1..8)
    gpu_sharding_install(DESTINATION tests)
"""
MACHINES = {"a100": nvidia(A100), "h100": nvidia(H100)}
SHARDS = list(itertools.product(MACHINES, (1, 2, 3, 4)))


def copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    elif source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)


def remove(folder):
    shutil.rmtree(folder, ignore_errors=True)


class Service:
    """All shards share one runner, whose folder keeps what earlier jobs left."""

    def __init__(self, project):
        self.project = project.declare(BODY)
        project.write("case.sh", CASE)
        shutil.copy(CI / "CMakePresets.json", project.source)
        project.env.update(CI="true", FAKE_NVIDIA="", LOG=project.folder / "log")
        self.artifacts = project.folder / "artifacts"
        self.caches = project.folder / "caches"
        self.run = 0

    def begin(self, pull_request=False):
        self.run += 1
        self.pull_request = pull_request
        self.attempt = 1
        self.passed = {}
        remove(self.artifacts)

    def whole(self, pull_request=False, **env):
        self.begin(pull_request)
        assert self.build()
        for gpu, shard in SHARDS:
            self.shard(gpu, shard, **env)
        return self.merge()

    def shell(self, folder, script, env):
        """Runs in a process group of its own, which a case can kill."""
        script = f"export JOB=$$; cd {folder}\n{script}"
        result = self.project.run("setsid", "bash", "-ec", script, **env)
        print(result.text)
        return result.code == 0

    def started(self):
        """How many cases have started since the last call."""
        log = self.project.env["LOG"]
        count = len(log.read_text().split()) if log.exists() else 0
        log.unlink(missing_ok=True)
        return count


class GitHub(Service):
    jobs = yaml.safe_load((CI / "github.yml").read_text())["jobs"]

    def build(self, **env):
        return self.job("build", {}, env)

    def shard(self, gpu, shard, upload=True, **env):
        assert self.jobs["test"]["strategy"]["matrix"].keys() == {"gpu", "shard"}
        context = {"matrix.gpu": gpu, "matrix.shard": shard}
        env = {"FAKE_NVIDIA": MACHINES[gpu], **env}
        self.passed[gpu, shard] = self.job("test", context, env, upload)
        return self.passed[gpu, shard]

    def merge(self):
        assert self.jobs["merge"]["if"] == "always()"
        result = "success" if all(self.passed.values()) else "failure"
        page = self.project.folder / "summary"
        page.write_text("")
        passed = self.job("merge", {"needs.test.result": result}, {"GITHUB_STEP_SUMMARY": page})
        self.summary = page.read_text()
        assert self.summary
        return passed

    def lose(self, gpu, shard):
        remove(self.artifacts / f"results-{gpu}-{shard}")

    def job(self, name, context, env, upload=True):
        job, folder = self.jobs[name], self.project.folder / name
        if "self-hosted" not in job["runs-on"]:
            remove(folder)
        folder.mkdir(exist_ok=True)
        event = "pull_request" if self.pull_request else "push"
        context |= {"github.run_id": self.run, "github.run_attempt": self.attempt}
        context |= {"github.event_name": event}

        def expand(values):
            def value(match):
                return str(context[match[1]])

            return {k: re.sub(r"\${{ (\S+) }}", value, str(v)) for k, v in values.items()}

        def holds(term):
            if term in ("always()", "!cancelled()"):
                return True
            key, operator, value = term.split()
            return (str(context[key]) == value.strip("'")) == (operator == "==")

        env |= {"GITHUB_RUN_ID": self.run, "GITHUB_RUN_ATTEMPT": self.attempt}
        env |= expand(job.get("env", {}))
        passed = True
        for step in job["steps"]:
            condition = step.get("if", "").strip("${ }")
            outcome = "skipped"
            if (passed or "()" in condition) and all(
                map(holds, filter(None, condition.split(" && ")))
            ):
                if "run" in step:
                    done = self.shell(folder, step["run"], env)
                else:
                    action = re.fullmatch(r"actions/(.*)@v4", step["uses"])[1]
                    done = upload or action != "upload-artifact"
                    done = done and self.use(action, expand(step.get("with", {})), folder)
                outcome = "success" if done else "failure"
                passed &= done
            context[f"steps.{step.get('id')}.outcome"] = outcome
        return passed

    def use(self, action, inputs, folder):
        path = folder / inputs.get("path", "")
        if action == "checkout":
            copy(self.project.source, folder)
        elif action == "upload-artifact":
            artifact = self.artifacts / inputs["name"]
            remove(artifact)
            for source in (folder / name for name in inputs["path"].split()):
                copy(source, artifact if source.is_dir() else artifact / source.name)
        elif action == "download-artifact" and "name" in inputs:
            copy(self.artifacts / inputs["name"], path)
            return (self.artifacts / inputs["name"]).exists()
        elif action == "download-artifact":
            for artifact in self.artifacts.glob(inputs["pattern"]):
                copy(artifact, path if "merge-multiple" in inputs else path / artifact.name)
        elif action == "cache/save":
            copy(path, self.caches / inputs["key"])
        else:
            assert action == "cache/restore"
            for cache in sorted(self.caches.glob(inputs["restore-keys"] + "*"))[-1:]:
                copy(cache, path)
        return True


class GitLab(Service):
    jobs = yaml.safe_load((CI / "gitlab.yml").read_text())

    def stage(self, stage, **env):
        names = [k for k, job in self.jobs.items() if "script" in job and job["stage"] == stage]
        return {name: self.job(name, name, dict(env)) for name in names}

    def build(self, **env):
        return all(self.stage("build", **env).values())

    def shard(self, gpu, shard, **env):
        (matrix,) = self.jobs["test"]["parallel"]["matrix"]
        env = {"FAKE_NVIDIA": MACHINES[gpu], **env}
        env["GPU_SHARDING_SHARD"] = matrix["GPU_SHARDING_SHARD"][shard - 1]
        return self.job("test", f"test-{gpu}-{shard}", env)

    def merge(self):
        assert self.jobs["merge"]["when"] == "always"
        passed = self.stage("merge")["merge"]
        summary = self.artifacts / "merge/merge/summary.md"
        self.summary = summary.read_text() if summary.exists() else ""
        return passed

    def lose(self, gpu, shard):
        remove(self.artifacts / f"test/test-{gpu}-{shard}")

    def job(self, name, slug, env):
        job, folder = self.jobs[name], self.project.folder / name
        holds = {
            '$CI_PIPELINE_SOURCE == "merge_request_event"': self.pull_request,
            "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH": not self.pull_request,
        }
        if "rules" in job and not any(holds[rule["if"]] for rule in job["rules"]):
            return True
        env |= {**self.jobs["variables"], **job.get("variables", {})}
        env |= {"CI_PIPELINE_ID": self.run, "CI_JOB_NAME_SLUG": slug}
        if env["GIT_STRATEGY"] != "none":
            remove(folder)
        folder.mkdir(exist_ok=True)
        if env["GIT_STRATEGY"] == "fetch":
            copy(self.project.source, folder)
        cache = job.get("cache", {})
        key = re.sub(r"\$(\w+)", lambda match: str(env[match[1]]), cache.get("key", "none"))
        if cache.get("policy") != "push":
            copy(self.caches / key, folder)
        for stage in itertools.takewhile(job["stage"].__ne__, self.jobs["stages"]):
            for artifact in self.artifacts.glob(f"{stage}/*"):
                copy(artifact, folder)
        passed = self.shell(folder, "\n".join(job["script"]), env)
        artifact = self.artifacts / job["stage"] / slug
        remove(artifact)
        for kept, place in ((cache, self.caches / key), (job.get("artifacts", {}), artifact)):
            if kept.get("policy") != "pull" and (passed or kept.get("when") == "always"):
                remove(place)
                for path in kept.get("paths", []):
                    copy(folder / path, place / path)
        return passed


@pytest.fixture(params=[GitHub, GitLab])
def service(request, project):
    return request.param(project)


def test_the_workflows_have_the_shards_that_the_models_run():
    assert list(itertools.product(*GitHub.jobs["test"]["strategy"]["matrix"].values())) == SHARDS
    (matrix,) = GitLab.jobs["test"]["parallel"]["matrix"]
    assert list(itertools.product(*matrix.values())) == [(g, f"{s}/4") for g, s in SHARDS]


def test_a_first_pull_request_runs_every_case_and_fails_if_results_are_lost(service):
    assert service.whole(pull_request=True)
    assert service.started() == 16 and "16 passed" in service.summary
    service.lose("a100", 2)
    assert not service.merge() and "2/4" in service.summary
    for shard in (1, 3, 4):
        service.lose("a100", shard)
    assert not service.merge() and "a100" in service.summary.lower()


def test_a_pull_request_reuses_mains_passes_and_main_reuses_nothing(service):
    assert not service.whole(BROKEN=3)
    service.started()
    assert not service.whole(pull_request=True, BROKEN=3)
    assert service.started() == 2 and "0 new failures, 2 old" in service.summary
    assert service.whole()
    assert service.started() == 16


def test_neither_mains_results_nor_those_left_on_a_runner_pass_for_this_runs(service):
    assert service.whole()
    service.begin(pull_request=True)
    assert not service.build(CMAKE_GENERATOR="none")
    assert not service.merge()
    assert service.build()
    assert not service.merge()
    for gpu, shard in SHARDS[:-1]:
        assert service.shard(gpu, shard)
    assert not service.shard(*SHARDS[-1], FAKE_NVIDIA="")
    assert not service.merge()
    service.attempt += 1
    assert service.shard(*SHARDS[-1])
    assert service.merge()


def test_a_killed_shard_resumes_when_it_is_retried(service):
    assert service.whole()
    service.project.write("case.sh", CASE + "# It has changed, so nothing is reused.\n")
    service.begin(pull_request=True)
    assert service.build()
    service.started()
    assert not service.shard(*SHARDS[0], LIMIT=1)
    for gpu, shard in SHARDS[1:]:
        assert service.shard(gpu, shard)
    assert not service.merge()
    service.started()
    service.attempt += 1
    assert service.shard(*SHARDS[0])
    assert service.started() == 1
    assert service.merge()


def test_on_github_a_rerun_that_cannot_upload_is_not_judged_by_its_earlier_results(project):
    service = GitHub(project)
    assert service.whole()
    service.attempt += 1
    assert not service.shard(*SHARDS[0], upload=False)
    assert not service.merge() and service.summary.startswith("**FAILED")
