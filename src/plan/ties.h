#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Two or more adopted tests that must run in the same `ctest`.
using Tie = std::vector<CasePlan*>;
using Ties = std::vector<Tie>;

/// Finds the tied tests, and gives each the levels of the others. Returns the ties that some level
/// takes.
///
/// `DEPENDS` ties tests, and so does a shared name. A fixture's set-ups and clean-ups are tied to
/// each other and to one test that requires them, because they may fail if they run alone.
Ties tie_tests(Plan& plan);

}  // namespace gpu_sharding
