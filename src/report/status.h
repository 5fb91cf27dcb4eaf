#pragma once

#include "base/json.h"
#include "plan/plan.h"

// `list` and `explain` share these descriptions of what a plan does with one case.
namespace gpu_sharding {

/// Returns text such as `SELECTED:SMs 90a` or `SKIPPED:arch not matched`.
std::string case_status(const Plan& plan, const Case& current, const CasePlan& planned,
                        const Eligibility& eligibility);

Json::Object case_to_json(const Plan& plan, const Case& current, const CasePlan& planned,
                          const Eligibility& eligibility);

/// Returns a count as an integer if it is exact, and else as a float.
Json count_to_json(double count);

}  // namespace gpu_sharding
