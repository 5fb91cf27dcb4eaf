#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Two or more adopted tests that must run in the same `ctest`.
using Tie = std::vector<CasePlan*>;
using Ties = std::vector<Tie>;

struct TiedTests {
  Ties in_levels;
  Ties in_shards;  ///< Each tie of `in_levels` lies within one of these.
};

/// Finds the tied tests. `DEPENDS` ties tests, and so does a shared name. A fixture's set-ups and
/// clean-ups are tied to each other and to one test that requires them, because they may fail if
/// they run alone.
TiedTests find_ties(Plan& plan);

/// Returns the names of tests that must keep their place among the others: those that a case names
/// in `DEPENDS`, and those that several adopted tests share.
std::set<std::string> entangled_names(const Plan& plan, const Manifest& manifest);

/// Calls `sample` while each tie is one case in its pools, with the cost of all. Then each tied
/// test gets the levels of the others.
void sample_with_ties(const Ties& ties, const std::function<void()>& sample);

}  // namespace gpu_sharding
