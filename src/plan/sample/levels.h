#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Returns a case's place in the random sampler's order. It depends only on the name and the seed.
uint64_t sampling_key(uint64_t name_hash, int64_t seed);

/// Returns a case's values of the parameters that a level's `PER` names.
using PerValues = std::function<Strings(size_t level, CaseNumber)>;

/// Gives each level its picks from its pool. A level with a budget needs the cases' costs.
void sample_levels(MatrixPlan& part, const PerValues& per_values, const Settings& settings);

}  // namespace gpu_sharding
