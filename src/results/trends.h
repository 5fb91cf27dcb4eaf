#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// How one case of one lane has done over many runs. A reused pass, a skip and a lost
/// result do not count as runs. A case that CTest killed has failed, and so has one that passed
/// only after its program was changed.
struct Trend {
  size_t runs = 0;
  size_t failed = 0;
  size_t flaky = 0;
  // These are positions among the runs.
  std::optional<size_t> since = {};          ///< The first in which it failed or was flaky.
  std::optional<size_t> failing_since = {};  ///< It has failed in this one, and in each since.
  std::optional<size_t> last_passed = {};
};

struct Trends {
  struct PastRun {
    std::optional<std::string> name;
    double began;
  };

  std::vector<PastRun> runs;                                    ///< The oldest is first.
  std::map<std::string, std::map<std::string, Trend>> by_lane;  ///< And then by case.
  Strings notes;                                                ///< What could not be read.

  /// Takes the next run.
  void add(const Merged& merged);
};

/// Follows each case through all the runs that these paths hold, with one run in memory at a time.
Trends read_trends(const Strings& paths, const std::optional<std::string>& tree_folder);

}  // namespace gpu_sharding
