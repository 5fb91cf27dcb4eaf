#pragma once

#include "cover/greedy.h"

namespace gpu_sharding {

/// Takes rows that cover every wanted tuple, and returns the fewest that it finds with this effort.
std::vector<Assignment> shrink_cover(const CoverProblem& problem, std::vector<Assignment> rows,
                                     Random& random, int64_t effort);

/// Returns as many rows, which cover as many tuples as it finds and lose none of the values.
std::vector<Assignment> widen_cover(const CoverProblem& problem,
                                    const std::vector<Assignment>& rows, Random& random,
                                    int64_t effort);

}  // namespace gpu_sharding
