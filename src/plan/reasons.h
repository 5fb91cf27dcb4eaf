#pragma once

#include "plan/plan.h"

// Why a case does not run, in words.
namespace gpu_sharding {

/// Why a rule that bars a case from every level applies.
std::string barred_reason(const Case& current, const Eligibility& eligibility,
                          const Decision& barred);

/// Why a case that no rule bars is outside the plan's `LEVEL`, or outside every level.
std::string outside_level_reason(const Settings& settings);

}  // namespace gpu_sharding
