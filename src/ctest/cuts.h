#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpu_sharding {

// How cases that may share tests are cut into batches, so that all devices stay busy to the end.

/// Cases that may share batches, or a single test.
struct Load {
  double cost = 0;
  size_t cases = 1;
  size_t batches = 1;
};

/// Gives the loads further batches, for as long as that makes them end sooner on so many devices.
void spread_over_devices(const std::vector<Load*>& loads, size_t devices);

/// The positions of each batch's cases, in order.
using Cut = std::vector<std::vector<uint32_t>>;

/// Keeps neighbours together. Each batch but the last has `size` cases.
Cut cut_in_order(size_t cases, size_t size);

/// Gives each batch a like share of every stretch of the cases, for when cost follows the
/// parameters in a way that is not known.
Cut cut_by_dealing(size_t cases, size_t batches);

/// Makes batches of about equal cost, with at most `most` cases in each.
Cut cut_by_cost(const std::vector<float>& costs, size_t batches, size_t most);

}  // namespace gpu_sharding
