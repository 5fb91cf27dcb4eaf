#pragma once

#include "diagram/paths.h"

namespace gpu_sharding {

/// Returns rows that cover every tuple of this strength in columns of these sizes, by a formula. It
/// returns none if no formula gives fewer than `fewer_than`. The rows heed no rule.
std::vector<Assignment> algebraic_rows(const std::vector<uint32_t>& sizes, size_t strength,
                                       size_t fewer_than, Random& random);

}  // namespace gpu_sharding
