#pragma once

#include "base/json.h"
#include "plan/plan.h"

// How one case stands in a plan, in the words that `list` and `explain` share.
namespace gpu_sharding {

/// `SELECTED:SMs 90a` or `SKIPPED:arch not matched`.
std::string case_status(const Plan& plan, const Case& current, const CasePlan& planned,
                        const Eligibility& eligibility);

Json::Object case_to_json(const Plan& plan, const Case& current, const CasePlan& planned,
                          const Eligibility& eligibility);

}  // namespace gpu_sharding
