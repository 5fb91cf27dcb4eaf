"""The source keeps to the order of docs/architecture.md."""

import re

import pytest
from harness import ROOT

pytestmark = pytest.mark.once

CORE = ["base", "model", "expr", "declare", "plan"]
MAY_USE = {
    **{layer: CORE[:i] for i, layer in enumerate(CORE)},
    "os": ["base"],
    "probe": ["base", "os", "model"],
    "datasheet": ["base", "model"],
    "discover": ["base", "os", "model"],
    "launch": ["base", "os", "model"],
    "results": ["base", "os", "model"],
    "slurm": ["base", "os"],
    "install": [*CORE, "os"],
    "ctest": [*CORE, "os"],
    "report": [*CORE, "datasheet", "results", "os"],
}
MAY_USE["cli"] = list(MAY_USE)
SOURCES = [p for p in (ROOT / "src").glob("*/**/*") if p.suffix in (".h", ".cpp")]


def layer_of(path):
    return path.relative_to(ROOT / "src").parts[0]


def offenders(is_wrong):
    assert len(SOURCES) > 100
    return [
        f"{path.relative_to(ROOT)}: {line}"
        for path in SOURCES
        for line in path.read_text().splitlines()
        if is_wrong(path, line)
    ]


def test_a_layer_includes_only_those_below_it():
    def is_wrong(path, line):
        layer = layer_of(path)
        used = re.match(r'#include "([^/"]*)', line)
        return used and used[1] not in [layer, *MAY_USE[layer]]

    assert offenders(is_wrong) == []


def test_only_os_makes_system_calls_or_does_input_and_output():
    system = r"#include <(?!regex\.h|utf8/)(.*\.h|filesystem|[io]?fstream|iostream|csignal|thread)>"
    calls = r"\b(getenv|fopen|system|f?printf|f?puts)\("
    assert offenders(lambda p, s: p.parent.name != "os" and re.search(f"{system}|{calls}", s)) == []


def test_nothing_below_cli_prints_or_exits():
    def is_wrong(path, line):
        exempt = layer_of(path) in ("cli", "os") or path.name == "main.cpp"
        return not exempt and re.search(r"os::print|\b_?[eE]xit\(", line)

    assert offenders(is_wrong) == []


def test_nothing_that_differs_between_machines_decides_the_plan():
    banned = r"#include <(regex|random|chrono|ctime)>|std::(hash|shuffle)"
    assert offenders(lambda p, s: p.parent.name != "os" and re.search(banned, s)) == []
