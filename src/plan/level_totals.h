#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// What a level amounts to, in all shards together.
struct LevelTotals {
  size_t cases = 0;
  /// The pairs of values that it covers, from two axes of one matrix or two parameters of `OVER`.
  size_t pairs = 0;
  size_t possible_pairs = 0;  ///< The pairs in all the cases that could run here.
  double seconds = 0;
};

std::vector<LevelTotals> level_totals(const Plan& plan);

}  // namespace gpu_sharding
