#pragma once

#include "results/failures.h"

namespace gpu_sharding {

/// Puts every failed case of the run in at least one group. Lanes share a group if they have the
/// same pattern, or the same failures without one. A group's remarks say how its cases did in the
/// other lanes, and in the baseline.
///
/// Groups with new failures come first, then those with a condition, and then the larger ones.
FailureGroups group_failures(const Merged& merged);

}  // namespace gpu_sharding
