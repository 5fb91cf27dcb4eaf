#pragma once

#include "diagram/paths.h"

// Covering arrays under constraints. A search is bounded by work, and never by time, so it finds
// the same rows on every machine.
namespace gpu_sharding {

constexpr size_t kMostTuples = 25'000'000;

struct CoverTask {
  const Paths& paths;             ///< Every row is one of these.
  std::vector<Assignment> given;  ///< These count as covered, and need not be paths.
  uint64_t seed = 0;
  double effort_share = 1;  ///< The task's share of the effort that one search may take.

  uint64_t hash() const;
};

/// Returns as few rows as it finds that have every tuple of this strength that some path has.
/// Throws an `Error` without a place if that is too large a task.
std::vector<Assignment> cover_tuples(const CoverTask& task, size_t strength);

/// Returns at most `count` rows, which cover the most values, then pairs, then triples.
std::vector<Assignment> cover_most(CoverTask task, size_t count);

/// Returns how many pairs of values the paths have, or nothing if they are too many to count.
std::optional<size_t> count_pairs(const Paths& paths);

}  // namespace gpu_sharding
