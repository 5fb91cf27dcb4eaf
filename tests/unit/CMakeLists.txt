find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${sources})
# GoogleTest's templates cost more to compile than the tests do, so several files share them.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON)
target_include_directories(unit_tests PRIVATE .)
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests
                           PRIVATE FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz/inputs")
target_link_libraries(unit_tests PRIVATE gpu_sharding_cli fuzz_targets GTest::gmock
                                         GTest::gtest_main rapidcheck)

add_test(NAME unit_tests COMMAND unit_tests --gtest_brief=1)
set(PROPERTY_TRIALS 800 CACHE STRING "How many inputs each property is tried on")
target_compile_definitions(unit_tests PRIVATE PROPERTY_TRIALS=${PROPERTY_TRIALS})
set_tests_properties(unit_tests PROPERTIES ENVIRONMENT
                                           "RC_PARAMS=seed=1 max_success=${PROPERTY_TRIALS}")
