"""One project with every property that decides a verdict or an order, stock and adopted.

Stock CTest is the oracle, so no verdict is written down here.
"""

import re

import pytest
from harness import Project

TOP = r"""
enable_testing()
set_property(DIRECTORY PROPERTY LABELS everywhere)
function(shell name script)
  add_test(NAME "${name}" COMMAND sh -c "${script}")
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "")
  if(ARGN)
    set_tests_properties("${name}" PROPERTIES ${_UNPARSED_ARGUMENTS})
  endif()
endfunction()

shell(passes "true")
shell(fails "exit 3")
shell(exits_77 "exit 77")
shell(crashes "kill -SEGV $$")
shell(aborts "kill -ABRT $$")
shell(disabled "false" DISABLED ON)
shell(not_disabled "true" DISABLED OFF)
add_test(old_signature true)
add_test(NAME no_program COMMAND no-such-program)
add_test(NAME other_configuration COMMAND false CONFIGURATIONS Never)
add_test(NAME no_shebang COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/no_shebang)
add_test(NAME [[odd "name" $x\ (é)]] COMMAND sh -c [[test "$1|$2|$3" = 'a;b||[{m}']] sh "a;b" ""
         "[{m}" 4 5 6 7 8 9 10 11 12)

shell(will_fail "exit 1" WILL_FAIL TRUE)
shell(will_fail_77 "exit 77" WILL_FAIL TRUE)
shell(will_fail_but_passes "true" WILL_FAIL TRUE)
shell(will_fail_but_crashes "kill -SEGV $$" WILL_FAIL TRUE)
shell(will_fail_but_hangs "sleep 60" WILL_FAIL TRUE TIMEOUT 0.5)
add_test(NAME will_fail_without_program COMMAND /no/such/program)
set_tests_properties(will_fail_without_program PROPERTIES WILL_FAIL TRUE)

shell(pass_found "echo good && exit 2" PASS_REGULAR_EXPRESSION "nope;go+d")
shell(pass_missing "echo bad" PASS_REGULAR_EXPRESSION "good|FAILED|reproduce")
shell(pass_over_lines "echo a && echo b >&2" PASS_REGULAR_EXPRESSION "^a.b.$")
shell(pass_on_silence "true" PASS_REGULAR_EXPRESSION "^$")
shell(pass_found_but_crashes "echo good && kill -ABRT $$" PASS_REGULAR_EXPRESSION good)
shell(pass_missing_and_will_fail "echo bad" PASS_REGULAR_EXPRESSION good WILL_FAIL ON)
shell(pass_in_the_middle "seq 900000 && echo good && seq 900000" PASS_REGULAR_EXPRESSION good)
shell(fail_found "echo ERROR" FAIL_REGULAR_EXPRESSION "nope;ERR")
shell(fail_missing "echo fine" FAIL_REGULAR_EXPRESSION ERR)
shell(fail_beats_pass "echo good ERR" FAIL_REGULAR_EXPRESSION ERR PASS_REGULAR_EXPRESSION good)
shell(fail_found_and_will_fail "echo ERR" FAIL_REGULAR_EXPRESSION ERR WILL_FAIL ON)
shell(fail_from_the_background "(sleep 1.2 && echo ERR) & true" FAIL_REGULAR_EXPRESSION ERR)
shell(skip_found "echo SKIP ERR && exit 1" SKIP_REGULAR_EXPRESSION SKIP FAIL_REGULAR_EXPRESSION ERR)
shell(skip_missing "exit 1" SKIP_REGULAR_EXPRESSION "SKIP|FAILED")
shell(skip_found_but_crashes "echo SKIP && kill -SEGV $$" SKIP_REGULAR_EXPRESSION SKIP)
shell(skip_code "exit 4" SKIP_RETURN_CODE 4 WILL_FAIL ON)
shell(skip_code_zero "true" SKIP_RETURN_CODE 0)
shell(other_code "exit 77" SKIP_RETURN_CODE 4)

shell(times_out "sleep 60" TIMEOUT 0.5)
shell(times_out_in_the_background "sleep 5 &" TIMEOUT 0.5)
shell(no_limit "true" TIMEOUT 0)
shell(times_out_after_match "echo go && sleep 60" TIMEOUT_AFTER_MATCH "0.5;go")
shell(times_out_by_signal "trap 'touch signalled && exit' USR1\nwhile sleep 0.05\ndo :\ndone"
      TIMEOUT 0.5 TIMEOUT_SIGNAL_NAME SIGUSR1 TIMEOUT_SIGNAL_GRACE_PERIOD 30)
shell(got_the_signal "test -f signalled" DEPENDS times_out_by_signal)
shell(lacks_a_file "true" REQUIRED_FILES /no/such/file)
shell(has_its_file "true" REQUIRED_FILES ${CMAKE_CURRENT_LIST_FILE})
shell(works_elsewhere "test -f no_shebang" WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
shell(lacks_a_directory "true" WORKING_DIRECTORY /no/such/folder)

shell(environment [[test "$A $B ${REPORTS-gone} $GTEST_TOTAL_SHARDS" = "1x 2 gone 3"]]
      ENVIRONMENT "A=1;B=2;GTEST_TOTAL_SHARDS=3")
set_property(TEST environment APPEND PROPERTY ENVIRONMENT_MODIFICATION A=string_append:x)
set_property(TEST environment APPEND PROPERTY ENVIRONMENT_MODIFICATION REPORTS=unset:)
shell(own_path "true" ENVIRONMENT PATH=/nowhere)
shell(own_devices [[test $CUDA_VISIBLE_DEVICES = 5]] ENVIRONMENT CUDA_VISIBLE_DEVICES=5)
shell(no_resources [[test -z "$CTEST_RESOURCE_GROUP_0"]])

shell(third "test -f second" DEPENDS second)
shell(second "test -f first && touch second" DEPENDS first)
shell(first "sleep 0.2 && touch first")
shell(after_a_failure "true" DEPENDS fails)
shell(needs_data "test -f data" FIXTURES_REQUIRED data)
shell(makes_data "touch data" FIXTURES_SETUP data)
shell(removes_data "rm data" FIXTURES_CLEANUP data)
foreach(n 1 2 3 4)
  shell(needs_data_${n} "test -f data" FIXTURES_REQUIRED data)
  shell(needs_bad_${n} "true" FIXTURES_REQUIRED bad)
  shell(needs_late_${n} "test -f late" FIXTURES_REQUIRED late)
  shell(locked_${n} "mkdir lock && sleep 0.05 && rmdir lock" RESOURCE_LOCK lock)
  shell(serial_${n} "test ! -d lock" RUN_SERIAL ON COST ${n} PROCESSORS 2 PROCESSOR_AFFINITY ON)
endforeach()
shell(bad_set_up "false" FIXTURES_SETUP bad)
shell(before_late "touch early")
shell(makes_late "test -f early && touch late" FIXTURES_SETUP late DEPENDS before_late)
shell(skipping_set_up "exit 4" FIXTURES_SETUP skipped SKIP_RETURN_CODE 4)
shell(disabled_set_up "false" FIXTURES_SETUP off DISABLED ON)
shell(needs_both "true" FIXTURES_REQUIRED "skipped;off")
shell(makes_a_program "cp /bin/true made" FIXTURES_SETUP program)
add_test(NAME made_by_a_fixture COMMAND ${CMAKE_CURRENT_BINARY_DIR}/made)
set_tests_properties(made_by_a_fixture PROPERTIES FIXTURES_REQUIRED program)

shell(twin "true")
add_subdirectory(sub)
"""
SUB = r"""
shell(twin "exit 1")
shell(in_sub [[test $(basename $PWD) = sub]] LABELS "own;labels")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake [[
add_test(found_1 true)
add_test(found_2 false)
set_tests_properties(found_1 found_2 PROPERTIES WILL_FAIL ON LABELS found)
]])
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
"""
ADOPTION = """
include(GpuSharding)
gpu_sharding_adopt(all PERCENT 25)
gpu_sharding_level(all L0 RATIO 0.2)
"""


def make(folder, lines):
    project = Project(folder)
    project.declare(TOP + lines, include=False)
    project.write("sub/CMakeLists.txt", SUB)
    project.write("no_shebang", "exit 0\n").chmod(0o755)
    assert project.cmake().ok().stderr == ""
    return project


def run(project, *arguments, **env):
    """Each test that was tried, with CTest's word for how it ended."""
    for name in ("first", "second", "early", "late", "made", "signalled"):
        (project.build / name).unlink(missing_ok=True)
    stdout = project.ctest(*arguments, **env).stdout
    lines = re.findall(r"Test +#\d+: (.+?) \.+ *\**([A-Z].*?)(?:  [^#]*?| +)[\d.]+ sec", stdout)
    return [(name, verdict) for name, verdict in lines if verdict != "Not Run (Disabled)"]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    stock = make(tmp_path_factory.mktemp("stock"), "")
    return stock, make(tmp_path_factory.mktemp("adopted"), ADOPTION), run(stock)


def merged_verdicts(project):
    cases = project.merged()["cases"]
    return sorted((case["name"].removesuffix(" (2)"), case["verdict"]) for case in cases)


def as_merge_words(verdicts):
    words = {"Passed": "passed", "Skipped": "skipped"}
    return sorted((name, words.get(verdict, "failed")) for name, verdict in verdicts)


@pytest.mark.xdist_group("like_stock")
def test_one_shard_has_the_order_and_the_verdicts_of_stock(both):
    _, adopted, expected = both
    assert len(expected) > 75 and len({verdict for _, verdict in expected}) >= 6
    assert run(adopted, run="whole") == expected
    assert merged_verdicts(adopted) == as_merge_words(expected)


@pytest.mark.xdist_group("like_stock")
@pytest.mark.sanitize
def test_five_shards_together_have_the_verdicts_of_stock(both):
    _, adopted, expected = both
    shards = [run(adopted, "-j4", shard=f"{i}/5", run="five") for i in range(1, 6)]
    assert all(10 < len(shard) < 30 for shard in shards)
    assert {line for shard in shards for line in shard} == set(expected)
    assert merged_verdicts(adopted) == as_merge_words(expected)


@pytest.mark.xdist_group("like_stock")
def test_a_level_has_the_verdicts_of_stock_in_every_round(both):
    _, adopted, expected = both
    seen = {line for i in range(5) for line in run(adopted, "-j4", "-L", "L0", round=i)}
    assert seen == set(expected)


@pytest.mark.xdist_group("like_stock")
@pytest.mark.parametrize(
    "filters",
    ["", "-L everywhere", "-LE everywhere", "-L found", "-R twin", "-I 3,60,7", "-R needs_data_1"],
)
def test_filters_select_what_they_do_under_stock(both, filters):
    stock, adopted, _ = both
    for within in (".", "sub"):
        listed = [
            re.findall(r"Test +#.*", project.ctest("-N", *filters.split(), within=within).stdout)
            for project in (stock, adopted)
        ]
        assert listed[0] == listed[1]
