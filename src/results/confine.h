#pragma once

#include "results/patterns.h"

namespace gpu_sharding {

/// Narrows a pattern of a matrix of which only some cases ran, so that its condition does not also
/// cover values that nothing was observed of. It covers the same observations afterwards.
///
/// If all the pattern's cases have one value of a parameter, the condition requires that value. If
/// the run lacks some of a parameter's values, the condition lists those of its cases. Where that
/// list would be too long, the returned remarks say so.
Strings confine_to_observed(Pattern& pattern, const Roster::Matrix& matrix,
                            const std::vector<Observation>& observed);

}  // namespace gpu_sharding
