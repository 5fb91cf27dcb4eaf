import os
import shutil

import pytest
from harness import Project

# These files build the two programs or pack them, which takes longer than anything else.
BUILDERS = ["test_programs.py", "test_release.py", "test_cross.py", "test_packages.py"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Starts the long tests first, so that none is left running alone at the end."""
    for item in items:
        if item.path.name in BUILDERS:
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.path.name not in BUILDERS)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Removes a passing test's copies of the programs, of which a run would leave 15 GB."""
    report = (yield).get_result()
    if call.when == "call" and report.passed and "tmp_path" in item.funcargs:
        folder = item.funcargs["tmp_path"]
        for programs in folder.glob("*/gpu-sharding/bin"):
            shutil.rmtree(programs, ignore_errors=True)


@pytest.fixture(scope="session")
def sanitizer_logs(tmp_path_factory):
    """The folder in which sanitized programs leave their reports."""
    folder = tmp_path_factory.mktemp("sanitizers")
    with pytest.MonkeyPatch.context() as patch:
        # A failed assertion of the standard library aborts, and must leave a report too.
        # Looking for leaks would double the time of each start, so only the unit tests do that.
        # The checks for null and alignment end in SIGILL, which keeps the programs smaller.
        options = "handle_abort=1:handle_sigill=1:detect_leaks=0"
        patch.setenv("ASAN_OPTIONS", f"log_path={folder}/report:{options}")
        patch.setenv("UBSAN_OPTIONS", f"log_path={folder}/report:print_stacktrace=1")
        yield folder


@pytest.fixture(scope="session", autouse=True)
def programs(tmp_path_factory):
    """Gets the programs as a user does, but only once: each later configure just copies them."""
    with pytest.MonkeyPatch.context() as patch:
        if not os.getenv("GPU_SHARDING_PROGRAMS_DIR"):
            project = Project(tmp_path_factory.mktemp("programs"))
            # The cross build's test builds the same sources with Ninja.
            project.configure("", "-G", "Unix Makefiles")
            patch.setenv("GPU_SHARDING_PROGRAMS_DIR", str(project.build / "gpu-sharding/bin"))
        yield


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_logs):
    """A report ends the program with code 1, which many tests expect for another reason."""
    yield
    reports = []
    for path in sanitizer_logs.iterdir():
        reports.append(path.read_text(errors="replace"))
        path.unlink()
    if reports:
        pytest.fail("\n".join(reports[:3]), pytrace=False)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def configured(project):
    """A project that declares nothing, for its tool."""
    project.configure("")
    return project
