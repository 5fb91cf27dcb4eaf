"""The source keeps to the order of src/layers.txt."""

import re

import pytest
from harness import ROOT

pytestmark = pytest.mark.once

LAYERS = {
    name: used.split()
    for name, used in re.findall(r"^(\w+):(.*)", (ROOT / "src/layers.txt").read_text(), re.M)
}
SOURCES = [p for p in (ROOT / "src").glob("*/**/*") if p.suffix in (".h", ".cpp")]


def layer_of(path):
    return path.relative_to(ROOT / "src").parts[0]


def may_use(layer):
    """The layers that it names and those that they may use, but os only if it names that itself."""
    indirect = {below for used in LAYERS[layer] for below in may_use(used)}
    return set(LAYERS[layer]) | (indirect - {"os"})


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
        return used and used[1] not in [layer, *may_use(layer)]

    assert offenders(is_wrong) == []


def test_the_docs_describe_every_layer_in_order():
    page = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \|", page, re.M) == list(LAYERS)


def test_little_outside_its_harness_knows_googletest():
    files = [p for top in ("src", "cmake") for p in (ROOT / top).rglob("*") if p.is_file()]
    word = re.compile(r"google ?test|(?<![a-z])gtest|(?-i:G[tT]est)", re.I)
    naming = [p.relative_to(ROOT).parts for p in files if word.search(p.read_text())]
    outside = [parts for parts in naming if parts[:2] != ("src", "harness")]
    assert len(outside) < len(naming)
    assert len(outside) <= 8 and not any("plan" in parts for parts in outside), outside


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
