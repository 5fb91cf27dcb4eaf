#pragma once

#include <set>

#include "ctest/filters.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// Gives the cases of one matrix their labels, and matches those against CTest's filters. A million
/// cases have only a few different lists of labels, so each list is made and matched once.
class CaseLabels {
 public:
  struct Match {
    uint32_t list = 0;   ///< A position in `lists`.
    bool passes = true;  ///< It is false only if the filters are known to drop these labels.
  };

  /// New lists of labels are added to `lists`.
  CaseLabels(const Plan& plan, const Matrix& matrix, const std::optional<Filters>& filters,
             std::vector<Strings>& lists)
      : plan_(plan), matrix_(matrix), filters_(filters), lists_(lists) {}

  Match of_enabled(const Case& current, const CasePlan& planned);
  Match of_disabled(Skip skip);

  /// Treats the case as if it were in a shard of this start. A filter on a shard's label says which
  /// shard this start is, and not which cases the run wants.
  Match in_own_shards(const Case& current, const CasePlan& planned);
  /// Returns the shards in which `in_own_shards` has found the filters to match.
  const std::set<uint32_t>& matched_shards() const { return matched_shards_; }

 private:
  /// All that the labels of an enabled case depend on.
  struct Traits {
    std::optional<uint32_t> shard;  ///< A fixture that is only there for other tests has none.
    LevelSet levels;
    bool large;
    bool xfail;

    bool operator<(const Traits& other) const {
      return std::tie(shard, levels, large, xfail) <
             std::tie(other.shard, other.levels, other.large, other.xfail);
    }
  };

  Strings labels_for(const Traits& traits) const;
  Match keep(Strings labels);

  const Plan& plan_;
  const Matrix& matrix_;
  const std::optional<Filters>& filters_;
  std::vector<Strings>& lists_;
  std::map<Traits, Match> enabled_;
  std::map<Traits, Match> in_own_shards_;
  std::map<Skip, Match> disabled_;
  std::set<uint32_t> matched_shards_;
};

}  // namespace gpu_sharding
