#pragma once

#include <array>

#include "plan/case_set.h"

namespace gpu_sharding {

/// The numbers of some cases of one set.
using Cases = std::vector<CaseNumber>;

/// Numbers the tuples of a matrix: the values of one axis (strength 1), the pairs of values of two
/// axes (strength 2), and so on. An axis with one row has no tuples. On an axis whose rows have
/// groups, the groups are the values.
class TupleSpace {
 public:
  /// A combination, with its row and the number of its value on each axis that varies.
  struct Point {
    struct OnAxis {
      uint32_t row;
      uint32_t value;
    };

    CaseNumber number = 0;
    std::vector<OnAxis> axes;  ///< After a change here, `TupleSpace::find` gives the new number.
  };

  /// Returns the bit that stands for an axis in a mask. Axes that are 64 apart share one.
  static uint64_t bit_of(size_t axis) { return uint64_t{1} << axis % 64; }

  /// A choice of axes. Each case has one tuple for each choice.
  struct Choice {
    uint64_t axes = 0;  ///< It has a bit for each chosen axis.
    uint32_t strength = 0;
    uint32_t first_tuple = 0;
    std::array<uint32_t, kHighestStrength> positions{};
    std::array<uint32_t, kHighestStrength> strides{};

    uint32_t tuple_of(const Point& point) const {
      uint32_t tuple = first_tuple;
      for (uint32_t i = 0; i < strength; ++i) tuple += strides[i] * point.axes[positions[i]].value;
      return tuple;
    }
  };

  /// The space starts without any tuple, and refers to the set.
  explicit TupleSpace(const CaseSet& set);

  /// Adds the tuples of a strength above those so far, unless there would be more than `most`.
  /// Returns whether it added any.
  bool add_strength(size_t strength, double most);

  /// Says whether the tuples of this strength are the cases themselves, so that there is no choice.
  bool is_exhaustive(size_t strength) const { return strength == axis_count() && !has_groups_; }

  size_t axis_count() const { return axes_.size(); }
  uint32_t values_on(size_t axis) const { return axes_[axis].values; }
  size_t tuple_count() const { return tuple_count_; }
  const std::vector<Choice>& choices() const { return choices_; }
  const Choice& choice_of(uint32_t tuple) const;

  Point point(CaseNumber number) const;
  /// Returns the case that has the point's rows, if the set has it.
  std::optional<CaseNumber> find(const Point& point) const;

 private:
  struct VaryingAxis {
    size_t position;  ///< It counts among all the axes of the matrix.
    uint32_t values;
    const uint32_t* groups;  ///< Each row's value. It is null if that is the row's number.
  };

  const CaseSet* set_;
  std::vector<VaryingAxis> axes_;
  bool has_groups_ = false;
  std::vector<Choice> choices_;
  size_t tuple_count_ = 0;
  mutable Rows rows_;  ///< This only saves an allocation in each call.
};

}  // namespace gpu_sharding
