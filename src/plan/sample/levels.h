#pragma once

#include "plan/sample/projection.h"

namespace gpu_sharding {

/// Returns a case's place in the random sampler's order. It depends only on the name and the seed.
uint64_t sampling_key(uint64_t name_hash, int64_t seed);

/// Returns the seed of a level's search. A level that has slices has the same in every round.
uint64_t sampling_seed(const Matrix& matrix, const Settings& settings,
                       std::optional<int64_t> round);

/// With `PER`, each part of a pool is sampled in turn. For a fixed number of cases, so many of the
/// latest picks of the earlier parts count as covered, so that the parts complement each other. The
/// limit keeps the work from growing with the square of the number of parts.
constexpr size_t kMostEarlierPicks = 256;

/// Picks for the levels whose pools are not listed.
struct Construction {
  LevelSet levels = 0;
  /// Returns the level's picks, which start with those of `kept` that it has room for. `given` are
  /// the cases that it takes anyway.
  std::function<std::vector<Rows>(size_t level, const std::vector<Rows>& given,
                                  const std::vector<Rows>& kept, uint64_t seed)>
      pick = {};
  /// By level, listed cases that are picked right after those that are kept or inherited.
  std::map<size_t, Cases> preferred = {};
};

/// The levels that take each constructed case.
using ConstructedPicks = std::map<Rows, LevelSet>;

/// Gives each level its picks from its pool, and returns those that were constructed instead. A
/// level with a budget needs the cases' costs.
ConstructedPicks sample_levels(MatrixPlan& part, const CaseTexts& texts, const Settings& settings,
                               const Memory& memory, const Construction& construction = {});

}  // namespace gpu_sharding
