#pragma once

#include "ctest/ctest_run.h"
#include "ctest/guards.h"
#include "ctest/test.h"

namespace gpu_sharding {

/// Returns a test for each guard, in order, and then for each case or batch that the selection
/// registers. A case whose name a guard has taken gets none.
Tests make_tests(const Selection& selection, const std::vector<Guard>& guards,
                 const Manifest& manifest, const CTestRun& run, Filters& filters);

/// Returns the tests' names and labels. They refer to the tests.
StandIns stand_ins_for(const Tests& tests);

/// Returns a passing test that stands for so many reused cases, where CTest needs one to select.
Test reused_test(std::string name, size_t cases, Strings labels, bool is_adopted);

/// Says whether cases of command matrices may share tests. Filters that cannot be known would see
/// only a shared test's name, and miss cases that they ask for, so there the user has to allow it.
bool may_share_tests(const Settings& settings, const Invocation& invocation);

}  // namespace gpu_sharding
