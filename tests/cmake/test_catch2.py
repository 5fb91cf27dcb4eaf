"""gpu_sharding_add_catch2, on the real libraries: Debian's version 2, and conda-forge's 3."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from harness import VENDORS, require
from test_gtests import BATCHES, CANNOT_LIST, case_verdicts, letters
from test_ranks import OPEN_MPI, needs_mpi

# One worker runs them all, so that each program is compiled once.
pytestmark = [
    pytest.mark.once,
    pytest.mark.slow,
    pytest.mark.sanitize,
    pytest.mark.xdist_group("catch2"),
]

CATCH2_3 = VENDORS.with_name("catch2")
only_3 = pytest.mark.parametrize("program", [3], indirect=True)

# The file FAKE_CASES has four fields for each case: name, tags, class and what it does. Each case
# that starts adds its process and its number to FAKE_STARTS.
SOURCE = r"""
#if VERSION == 2
#include <catch2/catch.hpp>
#else
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#endif
#include <unistd.h>

#include <csignal>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>

std::string variable(const char* name) { return getenv(name) ? getenv(name) : ""; }

void misbehave(const std::string& action) {
  if (action == "crash") std::raise(SIGSEGV);
  if (action == "kill") std::raise(SIGKILL);
  if (action == "hang") sleep(600);
  if (action == "exit") std::_Exit(0);
  if (action == "exit77") std::_Exit(77);
}

void act(const std::string& action) {
  misbehave(action);
  if (action == "fail" || action == "fail+77") CHECK(1 + 1 == 3);
  if (action == "fail+77") std::_Exit(77);
  for (int i = 0; i < 77 && action == "fail*77"; ++i) CHECK(i < 0);
  if (action == "std::exit") std::exit(0);
  if (action == "throw") throw std::runtime_error("a <bad> & \"odd\" thing");
  if (action == "slow") usleep(600000);
  if (action == "cout") std::cout << "NaN <here>";
  if (action == "printf") std::printf("NaN <here>");
  if (action == "late") std::atexit([] { _exit(9); });
  if (action == "printf+late") act("printf"), act("late"), std::fflush(stdout);
  if (action == "rank1" && variable("RANK") == "1") act("fail");
  if (action == "forge") {
    const char* text = "<OverallResult success=\"true\"/></TestCase></Group></Catch>\n";
    std::cout << text;
    std::puts(text);
    std::fflush(stdout);
    std::_Exit(0);
  }
  if (action == "sections") {
    const int n = GENERATE(1, 2, 3);
    SECTION("outer") {
      SECTION("good") { CHECK(n > 0); }
      SECTION("bad") { INFO("n is " << n); CHECK(n != 2); }
    }
  }
#if VERSION == 3
  if (action == "skip" || action == "fail+skip") {
    CHECK(action == "skip");
    SKIP("no device");
  }
#endif
}

struct Described : Catch::ITestInvoker {
  Described(size_t number, std::string action) : number(number), action(action) {}
  void invoke() const override {
    std::ofstream(variable("FAKE_STARTS"), std::ios::app) << getpid() << ' ' << number << '\n';
    act(action);
  }
  size_t number;
  std::string action;
};

const bool registered = [] {
  static std::deque<std::string> fields;
  std::printf("  Phantom\n      [case]\nno line end");
  misbehave(variable("FAKE_MAIN"));
  std::ifstream file(variable("FAKE_CASES"));
  for (std::string field; std::getline(file, field, '\0');) fields.push_back(field);
  for (size_t n = 0; 4 * n < fields.size(); ++n) {
    auto* invoker = new Described(n, fields[4 * n + 3]);
#if VERSION == 2
    auto* owned = invoker;
#else
    Catch::Detail::unique_ptr<Catch::ITestInvoker> owned(invoker);
#endif
    Catch::AutoReg(std::move(owned), {"/some/where/cases.cpp", n + 1}, fields[4 * n + 2],
                   {fields[4 * n], fields[4 * n + 1]});
  }
  return true;
}();

TEMPLATE_TEST_CASE("sized", "[typed]", char, (std::map<int, char*>)) {
  CHECK(sizeof(TestType) == 1);
}
"""


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Returns a function that gives the program of a version, and compiles it the first time."""
    folder = tmp_path_factory.mktemp("catch2")
    (folder / "cases.cpp").write_text(SOURCE)
    libraries = {2: Path("/usr/lib/libCatch2WithMain.a"), 3: CATCH2_3 / "lib/libCatch2Main.so"}
    lib = CATCH2_3 / "lib"
    flags = {2: [], 3: [f"-I{CATCH2_3}/include", f"-L{lib}", "-lCatch2", f"-Wl,-rpath,{lib}"]}

    def program_of(version):
        require(libraries[version].exists(), f"Catch2 {version}; ./scripts/test installs it")
        if not (folder / str(version)).exists():
            command = ["c++", "-std=c++17", "-O0", f"-DVERSION={version}", "-o", str(version)]
            command += ["cases.cpp", str(libraries[version]), *flags[version]]
            subprocess.run(command, cwd=folder, check=True)
        return folder / str(version)

    return program_of


@pytest.fixture(params=[2, 3], ids="v{}".format)
def program(request, compiled):
    return compiled(request.param)


@pytest.fixture
def declare(project, program):
    def declare(cases, options="", rules="", typed=False):
        """A case is (name, action, tags, class), or less. A text has actions for c0, c1, ..."""
        if isinstance(cases, str):
            cases = [(f"c{i}", action) for i, action in enumerate(cases.split())]
        text = ""
        for case in cases:
            name, action, tags, fixture = (*case, "", "")[:4]
            text += f"{name}\0{tags}\0{fixture}\0{action}\0"
        project.env["FAKE_CASES"] = project.write("cases", "")
        project.env["FAKE_CASES"].write_bytes(text.encode(errors="surrogateescape"))
        project.env["FAKE_STARTS"] = project.folder / "log"
        if not typed:
            rules += "\ngpu_sharding_invalid(unit WHEN \"'typed' in tags\")"
        return project.configure(f"""
            add_executable(program IMPORTED)
            set_target_properties(program PROPERTIES IMPORTED_LOCATION "{program}")
            gpu_sharding_add_catch2(unit TARGET program {options})
            {rules}
        """)

    return declare


def started(project):
    """The process and the number of each case that started."""
    lines = (project.folder / "log").read_text().splitlines()
    return [tuple(map(int, line.split())) for line in lines]


def soundly_started(project, failing):
    """The sorted numbers of the cases that started in a process in which none had failed yet."""
    spoilt, numbers = set(), []
    for process, number in started(project):
        if process not in spoilt:
            numbers.append(number)
        if number in failing:
            spoilt.add(process)
    return sorted(numbers)


def parameters(project):
    cases = json.loads(project.tool("list", "--json").ok().stdout)["cases"]
    return {case["name"]: case["parameters"] for case in cases}


def recorded(project):
    """The last record of each case."""
    lines = [s for path in project.results.glob("*.jsonl") for s in path.read_text().splitlines()]
    return {record["name"]: record for record in map(json.loads, lines) if "verdict" in record}


@pytest.mark.parametrize("batch", ["BATCH 1", "BATCH 99"])
def test_each_case_runs_once_in_a_sound_process_and_has_its_own_verdict(project, declare, batch):
    actions = "pass fail crash exit pass exit77 fail+77 fail*77 throw forge kill pass"
    declare([(f"c{i:02}", action) for i, action in enumerate(actions.split())], batch)
    result = project.ctest("-V").failed("SIGSEGV", "SIGKILL", "exited with code 0 before the case")
    assert letters(result) == "pfffpsfffffp"
    assert soundly_started(project, {1, 2, 3, 6, 7, 8, 9, 10}) == list(range(12))


def test_a_batch_has_a_new_process_after_each_failure_and_those_are_readable(project, declare):
    declare("cout sections throw pass", "BATCH 9")
    result = project.ctest("-V").failed("To run it alone: ctest -R '^unit/c1$'", "NaN <here>\n")
    assert len({pid for pid, _ in started(project)}) == 3
    assert re.search(r"passed unit/c0 \([\d.e-]+ s\)", result.stdout)
    records = recorded(project)
    assert re.search(
        r"In the section outer / bad:\n.*info: n is 2\n"
        r"cases.cpp:\d+: FAILED: CHECK\( n != 2 \)\n  with expansion: 2 != 2\n",
        records["unit/c1"]["output"],
    )
    assert 'exception: a <bad> & "odd" thing' in records["unit/c2"]["output"]
    assert "n is 2" not in records["unit/c2"]["output"]
    again = project.run("sh", "-c", records["unit/c2"]["command"])
    assert "test cases: 1 | 1 failed" in again.failed('"odd" thing').text


def test_a_crash_that_exit_causes_in_catch2_is_explained(project, declare):
    declare("std::exit pass", "BATCH 9")
    result = project.ctest("-V").failed()
    assert letters(result) == "fp"
    assert re.search(
        r"c0 FAILED: .*(a case calls std::exit|exited with code 0 before)", result.text
    )


def test_the_time_limit_is_for_each_case(project, declare):
    declare("slow slow slow hang pass", "BATCH 9 TIMEOUT 1.5")
    assert letters(project.ctest("-V").failed("timed out after 1.5 s")) == "pppfp"


@pytest.mark.parametrize("batch", BATCHES)
def test_a_fault_on_the_way_out_does_not_pass(project, declare, batch):
    declare("late pass", batch)
    project.ctest("-V").failed("exited with code 9")
    project.merge().failed()


@only_3
@pytest.mark.parametrize("options", [*BATCHES, "RANKS 2 GPUS 1"])
def test_skip_skips_unless_the_case_has_failed(project, declare, options):
    declare("skip skip fail+skip", options)
    assert letters(project.ctest("-V").failed("SKIPPED: no device")) == "ssf"
    assert "Failed" not in project.ctest("-E", "c2").verdicts.values()


@pytest.mark.parametrize("batch", BATCHES)
def test_a_case_that_may_or_should_fail_passes_only_if_it_passes(project, declare, batch):
    tags = ["[!mayfail]", "[!shouldfail]"]
    declare([(f"{a}{i}", a, tag) for i, tag in enumerate(tags) for a in ("pass", "fail")], batch)
    project.ctest("-V").failed("it should have failed")
    verdicts = {
        n[5:]: "xfailed" if "xfailed" in r else r["verdict"] for n, r in recorded(project).items()
    }
    assert verdicts == {
        "pass0": "passed",
        "fail0": "xfailed",
        "pass1": "failed",
        "fail1": "xfailed",
    }


NAMES = [
    *["a,b", "a", "b", "[x]", "a [x]", "[@alias]", "~a", "a\\b", "a\\", 'say "a"', '"a"', "'a'"],
    *["*", "*a", "a*", "*a*", "a*b", "ba", "  spaced  ", "-a", "--help", "---", "#a", '"#b"'],
    *["exclude:a", "größe π 漢", "größe λ 漢", "a;b", "${a} $<b> {c}", "<a> & &amp; ]]>"],
    *["two\nlines", "tab\t@here:1", "cr\rhere", "bell\a", "plain\\x07", "latin\udce4"],
    *["word " * 60 + "end", "x" * 5000, "x" * 5000 + "y", " "],
]


@pytest.mark.parametrize("batch", ["BATCH 1", "BATCH 99"])
def test_any_name_selects_its_own_case_and_no_other(project, declare, batch):
    cases = [(name, "pass" if i % 2 else "fail", f"[n{i}]") for i, name in enumerate(NAMES)]
    declare(cases, batch)
    project.ctest("-j4").failed()
    verdicts = recorded(project)
    numbers = {name: p["tags"][0] for name, p in parameters(project).items() if name in verdicts}
    assert {numbers[name]: record["verdict"] for name, record in verdicts.items()} == {
        f"n{i}": "passed" if i % 2 else "failed" for i in range(len(NAMES))
    }
    assert soundly_started(project, range(0, len(NAMES), 2)) == list(range(len(NAMES)))


@pytest.mark.parametrize("batch", BATCHES)
def test_names_that_differ_in_letter_case_keep_their_own_verdicts(project, declare, batch):
    cases = [("add", "pass"), ("ADD", "fail"), ("mul", "pass", "[a]"), ("MUL", "crash", "[.]")]
    declare(cases, batch)
    expected = {"unit/add": "passed", "unit/ADD": "failed", "unit/mul": "passed"}
    assert case_verdicts(project.ctest("-V").failed()) == expected
    project.ctest("-E", "ADD").ok()


@only_3
@pytest.mark.parametrize("batch", BATCHES)
def test_cases_of_one_name_are_told_apart(project, declare, batch):
    cases = [("a", "pass"), ("a", "fail", "[x]"), ("a", "crash", "[x][y, z]"), ("a", "exit", "[.]")]
    declare([*cases, ("b", "fail", "", "One"), ("b", "pass", "", "Two")], batch)
    assert case_verdicts(project.ctest("-V").failed()) == {
        "unit/a": "passed",
        "unit/a/x": "failed",
        "unit/a/x,y,_z": "failed",
        "unit/b/One": "failed",
        "unit/b/Two": "passed",
    }
    assert [number for number in soundly_started(project, {1, 2}) if number < 4] == [0, 1, 2]


def test_rules_see_names_and_tags_and_hidden_cases_are_marked(project, declare):
    many = [f"tag-{i} with, words" for i in range(12)]
    cases = [("plain", "pass"), ("big one", "pass", "[gpu][SM90]"), ("secret", "fail", "[.slow]")]
    cases += [
        ("bench", "fail", "[!benchmark]"),
        ("tagged", "pass", "".join(f"[{t}]" for t in many)),
    ]
    declare(cases, "BATCH 9", "gpu_sharding_mark(unit WHEN \"'gpu' in tags\" ARCH 80)", typed=True)
    assert {p["name"]: p["tags"] for p in parameters(project).values()} == {
        "plain": [],
        "big one": ["SM90", "gpu"],
        "secret": [".", "slow"],
        "bench": ["!benchmark", "."],
        "tagged": sorted(many),
        "sized - char": ["typed"],
        "sized - std::map<int, char*>": ["typed"],
    }
    tests = project.registered()
    assert tests["unit/secret"].labels == tests["unit/bench"].labels == {"skip_marked"}
    assert case_verdicts(project.ctest("-V").failed()) == {
        "unit/plain": "passed",
        "unit/tagged": "passed",
        "unit/sized_-_char": "passed",
        "unit/sized_-_std::map_int,_char__": "failed",
    }


def test_the_order_of_the_listing_changes_neither_plan_nor_batches(project, declare):
    views = []
    for order in ("decl", "rand --rng-seed 1", "rand --rng-seed 2"):
        rule = "gpu_sharding_level(unit L0 RATIO 0.3)"
        declare("pass " * 30, f"BATCH 4 EXTRA_ARGS --order {order}", rule)
        views.append({name: test.labels for name, test in project.registered().items()})
    assert views[0] == views[1] == views[2] and len(views[0]) >= 8
    assert letters(project.ctest("-V").ok()) == "p" * 30


@pytest.mark.parametrize("options", [*BATCHES, "RANKS 2 GPUS 1"])
@pytest.mark.parametrize("pattern, expected", [("FAIL_MATCH", "fpfp"), ("PASS_MATCH", "pfpf")])
def test_patterns_see_what_each_case_printed(project, declare, options, pattern, expected):
    declare("cout pass printf pass", f'{options} {pattern} "NaN <here>"')
    assert letters(project.ctest("-V").failed(pattern)) == expected


@pytest.mark.parametrize("options", [*BATCHES, "RANKS 2 GPUS 1"])
def test_patterns_do_not_see_the_name_of_the_case(project, declare, options):
    declare([("c0", "pass")], f'{options} PASS_MATCH "c0|passed"')
    project.ctest("-V").failed("lacks PASS_MATCH", "Case: c0")


def test_skip_match_hides_no_fault_of_a_rank_after_the_case(project, declare):
    declare("printf printf+late", 'RANKS 2 GPUS 1 SKIP_MATCH "NaN <here>"')
    assert letters(project.ctest("-V").failed("exited with code 9")) == "sf"


@pytest.mark.parametrize("options", ["", "RANKS 2 GPUS 1"])
def test_an_expected_failure_is_held_to_its_message_and_signal(project, declare, options):
    rules = """gpu_sharding_xfail(unit WHEN "name < 'c2'" MATCH "2 == 3")
        gpu_sharding_xfail(unit WHEN "name >= 'c2'" SIGNAL SEGV)"""
    declare("fail throw crash fail", options, rules)
    assert letters(project.ctest("-V").failed()) == "sfsf"


@pytest.mark.parametrize("starter", ["", pytest.param("MPI", marks=needs_mpi)])
def test_every_rank_must_pass_the_case(project, declare, starter):
    project.env.update(OPEN_MPI)
    project.declare("").cmake("-DMPIEXEC_EXECUTABLE=mpiexec").ok()
    declare("cout rank1 exit fail*77", f"RANKS 2 GPUS 1 {starter}")
    result = project.ctest("-V").failed("[rank 1] NaN <here>", "[rank 1]   with expansion: 2 == 3")
    assert letters(result) == "pfff"


def test_only_rank_0_needs_to_write_a_report(project, declare):
    declare("pass rank1", "RANKS 2 GPUS 1")
    script = """
        for w; do shift; case $RANK$w in $QUIET--out=*) ;; *) set -- "$@" "$w" ;; esac; done
        exec "$@"
    """
    wrapper = f"sh {project.write('wrapper', script)}"
    assert letters(project.ctest("-V", wrapper=wrapper, QUIET=1)) == "pf"
    assert letters(project.ctest("-V", wrapper=wrapper, QUIET=0)) == "ff"


def test_a_filter_narrows_the_matrix_and_abort_stops_no_other_case(project, declare):
    cases = [("a", "fail", "[gpu]"), ("b", "pass", "[gpu]"), ("c", "fail", "[gpu][slow]")]
    arguments = '"[gpu]~[slow]" --abort -d yes -v normal -s'
    declare([*cases, ("d", "fail"), ("e", "pass", "[gpu]")], f"BATCH 9 EXTRA_ARGS {arguments}")
    expected = {"unit/a": "failed", "unit/b": "passed", "unit/e": "passed"}
    assert case_verdicts(project.ctest("-V").failed()) == expected
    assert [number for _, number in started(project)] == [0, 1, 4]


@only_3
def test_a_further_reporter_may_write_a_file_of_its_own(project, declare):
    declare("fail", f"EXTRA_ARGS --reporter junit::out={project.folder}/own.xml")
    assert letters(project.ctest("-V").failed("Catch2 reports a failure")) == "f"
    assert "<failure" in (project.folder / "own.xml").read_text()


@pytest.mark.parametrize("batch", BATCHES)
def test_a_case_that_the_program_does_not_run_fails(project, declare, batch):
    declare("pass pass", f"{batch} ENVIRONMENT \"FAKE_CASES=/dev/{{'null'}}\"")
    assert letters(project.ctest("-V").failed("the program did not run it")) == "ff"


def test_bazels_variables_cannot_make_a_case_run_nothing(project, program, declare):
    declare("pass fail", rules=f"gpu_sharding_add_test(NAME whole COMMAND {program} c1)")
    env = {"BAZEL_TEST": 1, "TEST_TOTAL_SHARDS": 9, "TEST_SHARD_INDEX": 8}
    project.env.update(env, TEST_SHARD_STATUS_FILE=project.folder / "status")
    project.ctest("-V", "-R", "whole").failed("1 + 1 == 3")
    env = {"TESTBRIDGE_TEST_ONLY": "none", "XML_OUTPUT_FILE": project.folder / "bazel.xml"}
    assert letters(project.ctest("-V", "-R", "unit", **env).failed()) == "pf"
    assert not (project.folder / "bazel.xml").exists()


@pytest.mark.parametrize(
    "options, env, message",
    [
        ("", {"FAKE_MAIN": "crash"}, "SIGSEGV"),
        ("", {"FAKE_MAIN": "hang", "list_timeout": 0.3}, "timed out"),
        ("", {"FAKE_MAIN": "exit"}, "wrote no listing"),
        ("EXTRA_ARGS nothing", {}, "lists no test"),
        ("EXTRA_ARGS --unknown", {}, "Unrecognised token"),
    ],
)
def test_a_listing_that_fails_is_a_failing_test(project, declare, options, env, message):
    declare("pass", options)
    result = project.ctest("--output-on-failure", **env).failed(message)
    assert result.verdicts == {CANNOT_LIST: "Failed"}


@pytest.mark.parametrize(
    "call, message",
    [
        ("TARGET typo", "gpu_sharding_add_catch2(unit): 'typo' is not an executable"),
        ("TARGET t EXTRA_ARGS -r junit", "would replace the report"),
        ("TARGET t EXTRA_ARGS --shard-count=2", "GPU_SHARDING_SHARD"),
        ('TARGET t EXTRA_ARGS "[a],[b]"', "without a comma"),
    ],
)
def test_a_mistake_stops_the_configure(project, call, message):
    project.declare(f"add_executable(t IMPORTED)\ngpu_sharding_add_catch2(unit {call})")
    project.cmake().failed("CMakeLists.txt:11", message)
