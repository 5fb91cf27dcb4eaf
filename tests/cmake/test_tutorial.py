"""docs/tutorial.md, typed into one shell from top to bottom."""

import re
from dataclasses import dataclass, field

import pytest
from harness import ROOT

pytestmark = pytest.mark.once

PAGE = (ROOT / "docs/tutorial.md").read_text()


@dataclass
class Step:
    command: str
    shown: list = field(default_factory=list)
    code: int = 0


def steps():
    """A command must exit with 0, unless the page shows another code with `echo $?`."""
    found = []
    for kind, text in re.findall(r"^```(.+?)\n(.*?)^```", PAGE, re.M | re.S):
        if kind == "cmake file=CMakeLists.txt":
            found.append(Step(f"cat >>CMakeLists.txt <<'END'\n{text}END"))
            continue
        assert kind == "console"
        for command, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M):
            if command == "echo $?":
                found[-1].code = int(output)
            else:
                found.append(Step(command, output.splitlines()))
    return found


def pattern(shown):
    """A line of dots stands for any lines, and dots within a line for any text."""
    lines = (
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown
    )
    return "".join(lines)


def in_every_ctests_words(text):
    return text.replace("passed, 0 tests failed out of", "passed out of")


def test_each_command_prints_and_exits_as_the_page_shows(project):
    for name in ("cmake", "src", "examples"):
        (project.folder / name).symlink_to(ROOT / name)
    typed = steps()
    script = "".join(f'{step.command}\necho "@@ $?"\n' for step in typed)
    # The reader has no GPU, and so none of the stand-in drivers.
    session = project.run("bash", "-c", f"exec 2>&1\n{script}", LD_LIBRARY_PATH=None).ok()
    replies = re.findall(r"(.*?)^@@ (\d+)\n", session.stdout, re.M | re.S)
    for step, (output, code) in zip(typed, replies, strict=True):
        assert int(code) == step.code, f"{step.command}\n{output}"
        expected = pattern(map(in_every_ctests_words, step.shown))
        assert re.match(expected, in_every_ctests_words(output)), f"{step.command}\n{output}"
    assert (project.folder / "build/tutorial/report.html").exists()


def test_the_project_starts_without_gpu_sharding():
    code = re.sub(r"#.*", "", (ROOT / "examples/tutorial/CMakeLists.txt").read_text())
    assert "sharding" not in code.lower()
