#pragma once

#include <cstddef>
#include <vector>

namespace gpu_sharding {

/// One case's seconds in a run and in its baseline. The starts of CTest that ran it are given by
/// any numbers that tell them apart.
struct TimePair {
  double now;
  double before;
  size_t start_now = 0;
  size_t start_before = 0;
};

struct SpeedChange {
  std::vector<double> host_factors;  ///< For each pair, how much slower its whole host has become.
  /// The factor by which noise alone could make the unluckiest of the cases slower.
  double noise = 1;
  std::vector<size_t> slower;  ///< Positions among the pairs, with the worst first.
};

/// Finds the cases that are more than `factor` times slower, beyond their host's change and noise.
SpeedChange find_slower(const std::vector<TimePair>& pairs, double factor);

}  // namespace gpu_sharding
