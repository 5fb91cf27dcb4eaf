#pragma once

#include "journal/roster.h"

namespace gpu_sharding {

/// A case of a matrix that passed or failed.
struct Observation {
  size_t index;  ///< The case's position in the roster's matrix.
  bool failed;
};

struct Pattern {
  /// Each begins with a parameter's name.
  Strings terms;
  // These are positions among the observations.
  std::vector<size_t> cases = {};  ///< Those that satisfy the terms.
  std::vector<size_t> failures = {};

  /// Returns an expression for `WHEN`.
  std::string condition() const { return terms.empty() ? "true" : join(terms, " and "); }
};

/// Returns a few conditions, each on up to three values, under which nearly every case fails and
/// which chance does not explain. The one with the most failures comes first. If several cases ran
/// and all failed, the one condition is `true`.
std::vector<Pattern> find_patterns(const Roster::Matrix& matrix,
                                   const std::vector<Observation>& observed);

}  // namespace gpu_sharding
