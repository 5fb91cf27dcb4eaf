#pragma once

#include "journal/roster.h"

namespace gpu_sharding {

/// Something that a condition can test: a parameter, or an item of one that is a tuple of numbers.
struct Feature {
  struct Test {
    std::string text;              ///< Such as `m >= 4096`.
    std::vector<uint32_t> values;  ///< Those of which it is true.
  };

  std::vector<uint32_t> value_of_case;
  size_t value_count = 0;
  /// First an equality for each value, in order; then bounds and remainders, for numbers; then
  /// inequalities.
  std::vector<Test> tests;
};

/// The features that vary among these cases of the matrix.
std::vector<Feature> features_of(const Roster::Matrix& matrix, const std::vector<size_t>& cases);

}  // namespace gpu_sharding
