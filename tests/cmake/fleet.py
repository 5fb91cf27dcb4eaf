"""A matrix of 36 cases whose faults each run chooses, on several kinds of stand-in GPU."""

import json

from harness import A100, H100, nvidia

KINDS = {
    "A100": A100,
    "B200": {"name": "NVIDIA B200", "cc": 100, "memory": 191503007744, "sms": 148},
    "H100": H100,
    "T4": {"name": "Tesla T4", "cc": 75, "memory": 15655829504, "sms": 40},
}

# $FAILS, $FLAKY and $SKIPS are patterns for "<dtype> <m> <tile>".
PROGRAM = """
    is() { echo "$2" | grep -Eq "${1:-^none}"; }
    if is "$SKIPS" "$*"; then echo "no room for $*"; exit 77; fi
    if is "$FLAKY" "$*" && mkdir "$ONCE/$*" 2>/dev/null; then exit 1; fi
    if is "$FAILS" "$*"; then echo "${SAYS:-wrong result}"; exit 1; fi
"""
BODY = """
    gpu_sharding_add_matrix(gemm SKIP_RETURN_CODE 77
                            COMMAND sh ${CMAKE_SOURCE_DIR}/gemm.sh {dtype} {m} {tile})
    gpu_sharding_param(gemm dtype VALUES f32 f16 bf16 f8)
    gpu_sharding_param(gemm m VALUES 64 1024 4096)
    gpu_sharding_param(gemm tile VALUES 8 16 32)
"""


def case(words):
    return "gemm/dtype={}/m={}/tile={}".format(*words.split())


class Fleet:
    def __init__(self, project, more=""):
        self.project = project
        self.folder = project.folder
        project.write("gemm.sh", PROGRAM)
        project.configure(BODY + more)

    def run(self, name, *arguments, kind="H100", shards=1, **env):
        """Leaves each shard's results in <name>/<kind>-<shard>, and returns the folder <name>."""
        once = self.folder / "once" / name / kind
        once.mkdir(parents=True, exist_ok=True)
        env = {"run": name, "ONCE": once, "FAKE_NVIDIA": nvidia(KINDS[kind]), **env}
        for shard in range(1, shards + 1):
            results = self.folder / name / f"{kind}-{shard}"
            self.project.ctest("-j4", *arguments, shard=f"{shard}/{shards}", results=results, **env)
        return self.folder / name

    def merge(self, *arguments):
        return self.project.tool("merge", *arguments)

    def merged(self, *arguments):
        return json.loads(self.merge("--json", *arguments).stdout)
