#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpu_sharding {

/// Returns the numbers below `count`, in an order for the variables of a diagram that keeps it
/// small. Each of the `scopes` has the variables that one rule reads.
std::vector<uint32_t> order_variables(size_t count,
                                      const std::vector<std::vector<uint32_t>>& scopes);

}  // namespace gpu_sharding
