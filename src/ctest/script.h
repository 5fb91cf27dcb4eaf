#pragma once

#include "ctest/invocation.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// Returns the script that gives the plan's tests to a starting CTest, and begins its journal.
/// Throws if the run would test nothing, or would rerun the wrong tests.
std::string ctest_script(const Plan& plan, const Manifest& manifest, const CTestRun& run);

/// Returns what a user would not expect of this run with these settings.
Strings invocation_notices(const Plan& plan, const Invocation& invocation);

}  // namespace gpu_sharding
