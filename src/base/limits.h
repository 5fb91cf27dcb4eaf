#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu_sharding {

/// The most cases that a plan lists one by one.
constexpr uint64_t kMostCases = 10'000'000;

/// A count of combinations that would be larger is this, so that it stays finite.
constexpr double kLargestCount = 1e300;

constexpr size_t kHighestStrength = 6;

}  // namespace gpu_sharding
