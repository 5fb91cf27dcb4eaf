#pragma once

#include "results/merged.h"

namespace gpu_sharding {

struct CaseInLane {
  const Lane* lane;
  const MergedCase* entry;
};

/// Failed cases of one matrix that have something in common, or those that remain.
struct FailureGroup {
  std::string matrix;
  /// Of a group with a condition, this is an expression for `WHEN`.
  std::optional<std::string> condition;
  /// How many of its lanes' cases that passed or failed satisfy the condition.
  size_t cases = 0;
  std::vector<CaseInLane> failures;
  /// Whether these are the failures that the matrix's patterns left over.
  bool is_remainder = false;
  Strings remarks = {};  ///< What else they have in common, such as a GPU.
  std::vector<const Lane*> lanes = {};
  /// Text such as `B200`, if the run has other lanes than the group's. Otherwise it is empty.
  std::string place = {};
  /// Whether its cause is not known, and `narrow` could vary the values of a case to find it.
  bool can_be_narrowed = false;

  size_t count(Change change) const;
  /// Returns the failure that is best to reproduce: the quickest, and a new one if any is.
  CaseInLane quickest() const;
  /// Returns text such as `9 of 9 cases fail on B200 where dtype == 'f8'`.
  std::string sentence() const;
};

using FailureGroups = std::vector<FailureGroup>;

/// Puts every failed case of the lane in at least one group.
FailureGroups group_failures(const Lane& lane);

}  // namespace gpu_sharding
