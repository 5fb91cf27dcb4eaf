#pragma once

#include "plan/plan.h"

// Why a case does not run, in words.
namespace gpu_sharding {

/// Returns the reason why `barred` keeps the case from every level.
std::string barred_reason(const Case& current, const Eligibility& eligibility,
                          const Decision& barred);

/// Returns what may follow that reason, for a reader who has only the results: the architectures
/// that were needed and found, or the setting that includes the case. It can be empty.
std::string more_on_barred(const Eligibility& eligibility, const Machine& machine);

/// Returns the reason for a case that no rule bars, but that is outside the plan's `LEVEL` or
/// outside every level.
std::string outside_level_reason(const Settings& settings);

/// Returns the reason for a case that `WHERE` or `BUDGET` has cut, or that is reused.
std::string spared_reason(const Settings& settings, Skip skip);

}  // namespace gpu_sharding
