import pytest

pytestmark = pytest.mark.once

MATRIX = """\
gpu_sharding_add_matrix(gemm COMMAND true)
gpu_sharding_param(gemm dtype VALUES f16 f8)
gpu_sharding_param(gemm m VALUES 0 64)
"""


@pytest.mark.parametrize(
    "call, message, hint",
    [
        ("level(gemm L0 RATOI 0.5)", "unknown keyword 'RATOI'", "did you mean 'RATIO'?"),
        ("level(gemm L0 ratio 0.5)", "unknown keyword 'ratio'", "did you mean 'RATIO'?"),
        ("add_test(NAME t COMMAND a TIMOUT 5)", "unknown keyword 'TIMOUT'", "'TIMEOUT'?"),
        ("add_test(NAME t COMMAND a LABELS x ARCHS 80)", "unknown keyword 'ARCHS'", "'ARCH'?"),
        ("add_test(NAME t COMMAND a RUN_SERIAL ON)", "unknown keyword", "after PROPERTIES"),
        ("add_test(NAME t COMMAND a PROPERTIES RUN_SERAIL ON)", "unknown prop", "'RUN_SERIAL'?"),
        ("add_test(NAME t COMMAND a PROPERTIES RUN_SERIAL)", "has no value", "one value"),
        ("param(gemm n VALEUS 1 2)", "unknown keyword 'VALEUS'", "did you mean 'VALUES'?"),
        ("large(gem)", "unknown matrix 'gem'", "did you mean 'gemm'?"),
        ("mark(gemm PARAM dtyp VALUES f8 SKIP x)", "unknown parameter 'dtyp'", "'dtype'?"),
        ("mark(gemm PARAM dtype VALUES fp8 SKIP x)", "dtype has no value 'fp8'", "'f8'?"),
        ("mark(gemm WHEN true)", "does nothing", "add INCLUDE"),
        ("mark(gemm PARAM m VALUES 0 WHEN true SKIP x)", "exclude each other", ""),
        ("mark(gemm WHEN true INCLUDE L3)", "unknown level 'L3'", "the levels are L0, L1, L2"),
        ("level(gemm l0)", "unknown level 'l0'", "did you mean 'L0'?"),
        ("level(gemm RATIO 1)", "must be a matrix and a level", ""),
        ("defaults(ARCH 80 gfx9422)", "unknown architecture 'gfx9422'", "did you mean 'gfx942'?"),
        ("level(gemm L0 RATIO 25)", "'25' is not a number from 0 to 1", "write 0.25"),
        ("level(gemm L0 RATIO -0.1)", "not a number from 0 to 1", "such as 0.25"),
        ("level(gemm L0 RATIO 1 RATIO 0)", "RATIO is given twice", ""),
        ("level(gemm L0 FILTER m < 5)", "unexpected argument '<'", "double quotes"),
        ("param(gemm a b VALUES 1 2 3)", "the last row is short", "each of a, b"),
        ("param(gemm n VALUES ${unset})", "VALUES needs a value", "empty or not set"),
        ("param(gemm n VALUES 1..4 3)", "the value '3' is repeated", "remove one"),
        ('param(gemm n VALUES "(1,2)" "(1, 2)")', "the value '(1,2)' is repeated", "remove one"),
        ("param(gemm a b VALUES 1 2 1 3 1 2)", "the row '1 2' is repeated", "remove one"),
        ("param(gemm n VALUES 8..1)", "is empty", "did you mean '1..8'?"),
        ("param(gemm n VALUES (1,2))", "must be in double quotes", '"(64,64)"'),
        ("param(gemm m VALUES 1)", "already has a parameter 'm'", "another name"),
        ("param(gemm in VALUES 1)", "a word of the expression language", "'in_'"),
        ('param(gemm n AS "n + 1")', "defined in terms of itself", ""),
        ("add_matrix(gemm COMMAND true)", "the name 'gemm' is repeated", "a name of its own"),
        ("add_matrix(t)", "COMMAND is missing", ""),
        ("add_test(t true)", "unexpected argument 't'", "NAME"),
        ("add_test(NAME gpu_sharding/x COMMAND true)", "is reserved", "choose another"),
        ("add_test(NAME t COMMAND true LABELS XL0y)", "contains the name of level L0", "Rename"),
        ("add_test(NAME t COMMAND true ENVIRONMENT X)", "NAME=value", ""),
        ("add_test(NAME t COMMAND true PASS_MATCH [[(]])", "bad regular expression", "backslash"),
        ("add_test(NAME t COMMAND true TIMEOUT 0)", "a positive number of seconds", "in case t"),
        ("add_test(NAME t COMMAND true GPUS 0.5)", "a whole number", "in case t"),
        ("add_test(NAME t COMMAND true {m})", "unknown name 'm'", "'{{'"),
        ("xfail(gemm SIGNAL SEGF)", "unknown signal", "did you mean 'SIGSEGV'?"),
        ("xfail(gemm EXIT_CODE 0)", "from 1 to 255", ""),
        ('invalid(gemm WHEN "m >")', "syntax error", "expected a value"),
        ('large(gemm WHEN "64 / m > 1")', "division by zero", "in case gemm/dtype=f16/m=0"),
        ('large(gemm WHEN "2 ** m > 1")', "overflow", "in case gemm/dtype=f16/m=64"),
        ('define(min AS "1")', "'min' is already defined", "another name"),
        ('eval(x "GIB")', "unknown name 'GIB'", "did you mean 'GiB'?"),
        ("param(gemm n VALUES 1..2500001)", None, "10,000,004, and the limit is 10,000,000"),
        ("param(gemm n VALUES -9223372036854775808..9223372036854775807)", None, "too many cases"),
        pytest.param(f'large(gemm WHEN "{"(" * 201}1{")" * 201}")', "more than 200", "", id="deep"),
    ],
)
def test_a_mistake_stops_the_configure_and_says_where_and_what_to_do(project, call, message, hint):
    place = f"CMakeLists.txt:13: gpu_sharding_{call.split('(')[0]}("
    result = project.declare(f"{MATRIX}gpu_sharding_{call}").cmake(FAKE_NVIDIA="")
    result.failed(*([place, message] if message else ["CMakeLists.txt:10"]), hint)


def test_an_expression_error_has_a_caret(project):
    project.write(
        "tests/CMakeLists.txt",
        MATRIX + "\ngpu_sharding_level(gemm L0\n  FILTER \"m <= 4096 and dtpye != 'f8'\")",
    )
    assert (
        "   tests/CMakeLists.txt:5: gpu_sharding_level(gemm L0 FILTER): unknown name 'dtpye'\n"
        "       m <= 4096 and dtpye != 'f8'\n"
        "                     ^~~~~ did you mean 'dtype'? gemm has dtype, m\n"
    ) in project.declare("add_subdirectory(tests)").cmake().failed().stderr


def test_several_mistakes_are_shown_at_once(project):
    body = MATRIX + "gpu_sharding_level(gemm L7)\ngpu_sharding_large(gemm WHEN k)"
    project.declare(body).cmake().failed("CMakeLists.txt:13", "CMakeLists.txt:14")


def test_a_value_that_a_parameter_never_has_is_a_warning(project):
    result = project.declare(MATRIX + "gpu_sharding_large(gemm WHEN \"dtype == 'fp16'\")").cmake()
    for part in ("CMake Warning", "CMakeLists.txt:13", "^~~~~~ did you mean 'f16'?"):
        assert part in result.ok().stderr


def test_a_mistake_inside_the_users_function_names_the_call_of_that_function(project):
    project.write(
        "helpers.cmake",
        """
        function(add_kernel_test name)
          gpu_sharding_add_test(NAME ${name} COMMAND true ARCH ${ARGN})
        endfunction()""",
    )
    project.declare("include(helpers.cmake)\nadd_kernel_test(a 80)\nadd_kernel_test(b 85)")
    project.cmake().failed("CMakeLists.txt:12", "unknown architecture '85'")


def test_a_plain_test_cannot_take_a_cases_name(project):
    project.declare(MATRIX + "add_test(NAME gemm/dtype=f8/m=0 COMMAND true)")
    project.cmake().failed("another test is named 'gemm/dtype=f8/m=0'")


def test_a_directory_label_cannot_hold_a_levels_name(project):
    project.declare(MATRIX + "set_directory_properties(PROPERTIES LABELS GL2)")
    project.cmake().failed("the label 'GL2' contains the name of level L2")


def test_device_facts_are_needed_only_when_ctest_runs_on_a_device(project):
    body = MATRIX + 'gpu_sharding_large(gemm WHEN "m * GiB > device.memory / 2")'
    assert "not counted: 4 cases" in project.configure(body, FAKE_NVIDIA="").stdout
    assert project.enabled() == {"gemm/dtype=f16/m=0", "gemm/dtype=f8/m=0"}
    assert project.enabled(FAKE_NVIDIA="") == {"gpu_sharding/no_device"}
    project.cmake(FAKE_NVIDIA="", target_cc=90).ok()
    result = project.ctest(FAKE_NVIDIA="", target_cc=90)
    result.failed("CMakeLists.txt:13", "device.memory is unknown", "in case gemm/dtype=f16/m=0")


@pytest.mark.parametrize(
    "call, warning",
    [
        ('param(gemm k VALUES "1;2;3")', "is one value"),
        ("param(gemm k VALUES 1, 2, 3)", "'1,' is one value"),
        ("large(gemm WHEN \"dtype == 'f16' or 'f8'\")", "always true"),
        ('param(gemm x VALUES ON OFF)\ngpu_sharding_large(gemm WHEN "x and m")', "'OFF' counts"),
        ("param(gemm x VALUES ON OFF)\ngpu_sharding_large(gemm WHEN x)", "'OFF' counts"),
        ("add_test(NAME t COMMAND true LABELS {k})", "labels are the same for every case"),
    ],
)
def test_a_likely_slip_is_a_warning(project, call, warning):
    result = project.declare(f"{MATRIX}gpu_sharding_{call}").cmake().ok()
    assert warning in result.stderr


def test_the_summary_points_out_unused_parameters_and_plain_tests(project):
    result = project.configure("""
        gpu_sharding_add_matrix(g COMMAND echo ${k} {twice})
        gpu_sharding_param(g k VALUES 1 2)
        gpu_sharding_param(g m name VALUES 1 a  2 b)
        gpu_sharding_param(g twice AS "2 * m")
        add_test(NAME plain COMMAND true)
    """)
    assert "the program never gets {k} of g\n" in result.stdout
    assert "1 plain test has no level or shard" in result.stdout


def test_a_misspelt_setting_stops_the_configure(project):
    project.declare("set(GPU_SHARDING_SEEED 3)").cmake().failed("did you mean GPU_SHARDING_SEED?")
