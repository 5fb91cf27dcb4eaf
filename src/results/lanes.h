#pragma once

#include <set>

#include "results/runs.h"
#include "settings/timings.h"

namespace gpu_sharding {

/// The starts of one kind of machine with one build.
struct LaneStarts {
  std::string build;
  Strings devices;                       ///< The short names of its kinds of device.
  std::vector<const Journal*> journals;  ///< The oldest is first.
  /// Starts of `--rerun-failed` on a machine that has no lane in the run. They can show a failure,
  /// and prove nothing.
  std::set<const JournalHeader*> strangers = {};

  /// Returns text such as `H100`, `A100+T4` or `no GPU`.
  std::string kind() const { return kind_of_machine(devices); }
  /// Returns text such as `H100 Debug`.
  std::string name() const;
};

/// Sorts a run's starts into lanes, in the order of their names. Throws if all are of
/// `--rerun-failed`.
///
/// Starts of one build on the same kinds of device are one lane. Such groups that each lack shards,
/// and have started none twice, are one lane together: that is one plan on unlike machines. A start
/// that failed before it had a device goes to the lane of the start that tried again.
std::vector<LaneStarts> split_into_lanes(const Run& run);

}  // namespace gpu_sharding
