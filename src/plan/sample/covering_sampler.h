#pragma once

#include "plan/memory.h"
#include "plan/sample/search.h"

namespace gpu_sharding {

/// Picks cases from one pool so that they cover as many tuples of values as they can: a covering
/// array, or as much of one as the share allows. For a count or a budget it builds a sample
/// greedily, which `CoverSearch` then improves.
class CoveringSampler {
 public:
  struct Task {
    Cases pool;   ///< It is in random order.
    Cases given;  ///< Cases that run anyway, and so count as covered.
    Cases kept;   ///< Cases of the pool that must be picked.
    /// Its share of the effort that one level of one matrix may take.
    double effort_share = 1;
  };

  CoveringSampler(const CaseSet& set, uint64_t seed);

  void shuffle(Cases& cases) { random_.shuffle(cases); }

  /// Picks exactly `count` cases, to cover the most values, then pairs, then triples.
  Cases pick_count(const Task& task, size_t count);

  /// Picks as few cases as it can find that cover every tuple of this strength in the pool.
  Cases pick_strength(const Task& task, size_t strength, const Memory& memory);

  /// Picks cases that cover as much as they can while their `cost` adds up to no more than
  /// `budget`.
  Cases pick_budget(const Task& task, double budget, const std::function<double(CaseNumber)>& cost);

  /// Returns the picks of a round. `first` are those of round 0. The rest of the pool is cut into
  /// slices of that size, which each cover as much as they can, and which the rounds take in turn.
  Cases pick_round(const Task& task, const Cases& first, int64_t round);

 private:
  std::optional<TupleSpace> space_up_to(size_t strength, size_t pool_size) const;
  /// Returns the pool without `taken`, in its order.
  Cases without(const Cases& pool, const Cases& taken);

  const CaseSet& set_;
  const TupleSpace no_tuples_;
  Random random_;
  std::vector<uint8_t> scratch_;
};

}  // namespace gpu_sharding
