"""Discovering and running trivial GoogleTest cases, against gtest_discover_tests."""

import tempfile
from pathlib import Path

from common import MODULE, configure, seconds, show, write_project

SOURCE = """
#include <gtest/gtest.h>
struct Trivial : testing::TestWithParam<int> {};
TEST_P(Trivial, Passes) { EXPECT_GE(GetParam(), 0); }
INSTANTIATE_TEST_SUITE_P(All, Trivial, testing::Range(0, CASES));
"""
STOCK = (
    "include(GoogleTest)\ngtest_discover_tests(cases DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 600)"
)
OURS = "gpu_sharding_add_gtests(unit TARGET cases BATCH {batch})"


def build(folder: Path, cases: int, declaration: str) -> Path:
    """Builds a project with the program `cases`, which has that many cases."""
    body = f"""find_package(GTest REQUIRED)
add_executable(cases cases.cpp)
target_compile_definitions(cases PRIVATE CASES={cases})
target_link_libraries(cases GTest::gtest_main)
{declaration}"""
    (write_project(folder, body, "CXX") / "cases.cpp").write_text(SOURCE)
    configure(folder)
    seconds("cmake", "--build", folder / "build")
    return folder


def run(project: Path) -> float:
    """Both ways list the cases when ctest starts, so the first ctest run is the whole cost."""
    return seconds("ctest", "--test-dir", project / "build", GPU_SHARDING_TARGET_CC="90")


def discover_and_run(folder: Path, cases: int, declaration: str) -> float:
    return run(build(folder, cases, declaration))


def main(folder: Path) -> None:
    ours = {
        (cases, batch): discover_and_run(
            folder / f"{cases}-{batch}", cases, MODULE + OURS.format(batch=batch)
        )
        for batch in (1000, 50_000)
        for cases in (10_000, 50_000)
    }
    baseline = discover_and_run(folder / "stock", 10_000, STOCK)
    show("Baseline: 10,000 cases with gtest_discover_tests", baseline)
    for batch in (1000, 50_000):
        show(f"10,000 cases, BATCH {batch}", ours[10_000, batch], baseline)
        show(
            f"50,000 cases, BATCH {batch}, against the line above",
            ours[50_000, batch],
            ours[10_000, batch],
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
