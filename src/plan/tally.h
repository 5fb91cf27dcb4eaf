#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Counts of a plan's cases: how many run, and why the others do not.
struct Tally {
  double cases = 0;
  size_t running = 0;
  std::map<Skip, double> skipped;
  // The next two leave out set-ups and clean-ups of fixtures, which test nothing alone.
  /// For each level, the cases with its label that run in this shard or another.
  std::vector<size_t> by_level;
  double fitting_gpu_cases = 0;  ///< GPU cases that some device can run.
  double needing_device_facts = 0;

  void add(std::optional<Skip> skip, double count);
  /// Counts the cases that are not invalid, exactly even if those that are cannot be.
  double valid() const;
  double count(Skip skip) const { return skipped.count(skip) == 0 ? 0 : skipped.at(skip); }

  /// Returns text such as `5 invalid, 3 for other architectures`.
  std::string reasons() const;
};

Tally tally_of(const Plan& plan);

/// Says whether cases lack a device while no GPU case has one, or while a vendor's driver is
/// broken.
bool lacks_usable_device(const Plan& plan, const Tally& tally);

}  // namespace gpu_sharding
