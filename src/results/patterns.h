#pragma once

#include "journal/roster.h"

namespace gpu_sharding {

/// A case of a matrix that passed or failed.
struct Observation {
  size_t index;
  bool failed;
};

struct Pattern {
  std::string condition;         ///< An expression for `WHEN`.
  size_t cases = 0;              ///< How many of the observed satisfy it.
  std::vector<size_t> failures;  ///< Positions among the observations.
};

/// The few conditions on up to three values under which nearly every case fails, and which chance
/// does not explain; the one with the most failures first. If all fail, that is `true`.
std::vector<Pattern> find_patterns(const Roster::Matrix& matrix,
                                   const std::vector<Observation>& observed);

}  // namespace gpu_sharding
