#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// Failed cases of one matrix that have something in common, or those that remain.
struct FailureGroup {
  std::string matrix;
  /// Of a group with a condition, this is an expression for `WHEN`.
  std::optional<std::string> condition;
  size_t cases = 0;  ///< How many of the cases that passed or failed satisfy the condition.
  std::vector<const MergedCase*> failures;
  /// Whether these are the failures that the matrix's patterns left over.
  bool is_remainder = false;
  Strings remarks = {};  ///< What else they have in common, such as a GPU.
  const Lane* lane = nullptr;
  /// Whether its cause is not known, and `narrow` could vary the values of a case to find it.
  bool can_be_narrowed = false;

  /// Returns the failure that took the least time, which is the best one to reproduce.
  const MergedCase& quickest() const;
  /// Returns text such as `38 of 38 cases fail where dtype == 'f8'`.
  std::string sentence() const;
};

/// Puts every failed case in at least one group. Within each lane, groups with a condition come
/// first, and then larger groups come before smaller ones.
std::vector<FailureGroup> group_failures(const Merged& merged);

}  // namespace gpu_sharding
