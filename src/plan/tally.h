#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Counts of a plan's cases: how many run, and why the others do not.
struct Tally {
  size_t cases = 0;
  size_t running = 0;
  std::map<Skip, size_t> skipped;
  // The next two leave out set-ups and clean-ups of fixtures, which test nothing alone.
  /// For each level, the cases with its label that run in this shard or another.
  std::vector<size_t> by_level;
  size_t fitting_gpu_cases = 0;  ///< GPU cases that some device can run.
  size_t needing_device_facts = 0;

  size_t count(Skip skip) const { return skipped.count(skip) == 0 ? 0 : skipped.at(skip); }

  /// Returns text such as `5 invalid, 3 for other architectures`.
  std::string reasons() const;
};

Tally tally_of(const Plan& plan);

}  // namespace gpu_sharding
