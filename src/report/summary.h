#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Returns the few lines that configuring shows.
Strings summary_lines(const Plan& plan);

/// Returns a line for each level, or for `LEVEL` alone, with its cases, the pairs of values that
/// they cover, and their estimated time.
Strings coverage_lines(const Plan& plan);

/// Returns what a user would not expect of the plan. It is shown while configuring and when CTest
/// starts.
Strings notices(const Plan& plan);

/// Returns what `REUSE` and `BUDGET` have made of a plan that was fitted to a run. `doubt` tells
/// why cases are not reused.
Strings fitting_notices(const Plan& plan, const std::optional<std::string>& doubt);

/// With `KEEP`, returns a line on how many of the saved picks are picked again.
Strings keeping_notices(const Plan& plan);

}  // namespace gpu_sharding
