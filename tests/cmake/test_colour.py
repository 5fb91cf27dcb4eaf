import contextlib
import os
import pty
import re
import subprocess

import pytest

pytestmark = pytest.mark.once


def on_terminal(project, *arguments, **env):
    ours, theirs = pty.openpty()
    command = [project.build / "gpu-sharding/bin/gpu-sharding", *arguments]
    shown = b""
    with subprocess.Popen(command, env=project.environment(**env), stdout=theirs, stderr=theirs):
        os.close(theirs)
        # A terminal hands its text over in pieces, and reports the end as an error.
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 65536):
                shown += piece
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_colour_is_only_for_a_terminal_that_wants_it_and_adds_nothing_else(project):
    project.configure("gpu_sharding_add_test(NAME t COMMAND false ARCH 90)")
    project.ctest().failed()
    for arguments in (
        ["merge", project.results],
        ["list"],
        ["audit", "--device=A100"],
        ["spec", "?"],
    ):
        plain = project.tool(*arguments, TERM="xterm").text
        coloured = on_terminal(project, *arguments, TERM="xterm")
        assert "\x1b" not in plain and re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain
        assert coloured != plain
        assert on_terminal(project, *arguments, TERM="xterm", NO_COLOR=1) == plain
        assert on_terminal(project, *arguments, TERM="dumb") == plain
    assert "\x1b" not in on_terminal(project, "merge", project.results, "--json", TERM="xterm")
