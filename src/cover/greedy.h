#pragma once

#include "cover/mender.h"

namespace gpu_sharding {

/// What every way of making a covering array starts from.
struct CoverProblem {
  const Paths& paths;
  TupleIndex index;
  std::vector<bool> is_wanted;  ///< Whether each tuple occurs, and no given row has it.
  /// The wanted tuples of the largest columns. No row has two, so no cover has fewer rows.
  std::vector<uint32_t> backbone = {};
};

/// Adds rows until every wanted tuple is covered, or there are `most`. It spends about `effort` on
/// making them good, and takes what else it needs. Returns how many tuples are still missing.
size_t add_greedy_rows(const CoverProblem& problem, std::vector<Assignment>& rows, size_t most,
                       Random& random, int64_t effort);

}  // namespace gpu_sharding
