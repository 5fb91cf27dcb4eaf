#pragma once

#include "ctest/lineup.h"

namespace gpu_sharding {

/// Returns the script that gives the tests to a starting CTest. With a journal, it also tells the
/// launchers where to record, and gives the closing check its orders.
std::string ctest_script(Lineup lineup, const CTestRun& run,
                         const std::optional<std::string>& journal);

/// Returns what a user would not expect of this run with these settings.
Strings invocation_notices(const Selection& selection, const Invocation& invocation,
                           Filters& filters);

}  // namespace gpu_sharding
