#pragma once

#include <array>

#include "base/limits.h"
#include "diagram/paths.h"

namespace gpu_sharding {

/// Values in a few columns, which are in order.
struct Tuple {
  using Parts = std::array<uint32_t, kHighestStrength>;

  Parts columns{};
  Parts values{};
};

/// Returns how many tuples of this strength columns of these sizes have.
double count_tuples(const std::vector<uint32_t>& sizes, size_t strength);

/// Numbers all the tuples of one strength, without a table for each choice of columns. Tuples are
/// sorted by their last column, then by its value, and then likewise by what comes before. So a
/// tuple's number is a sum, with one term for each of its cells.
class TupleIndex {
 public:
  TupleIndex(const std::vector<uint32_t>& sizes, size_t strength);

  size_t strength() const { return strength_; }
  size_t columns() const { return columns_; }
  size_t size() const { return before_[strength_][columns_]; }
  /// These return how many tuples a row has, and how many of them hold one of its cells.
  size_t tuples_in_row() const { return tuples_in_row_; }
  size_t tuples_in_cell() const { return tuples_in_row_ * strength_ / columns_; }

  uint32_t term(size_t place, size_t column, uint32_t value) const {
    return before_[place + 1][column] + value * before_[place][column];
  }
  Tuple tuple(uint32_t number) const;

  /// Calls `visit(number, columns)` for each tuple of the row.
  template <class Visit>
  void for_row(const uint32_t* row, const Visit& visit) const {
    Tuple::Parts columns{};
    descend(row, strength_, strength_, 0, columns, visit);
  }

  /// Calls `visit(number, stride, columns)` for each tuple of the row that has this column. A value
  /// that is greater by one there gives a number that is greater by `stride`.
  template <class Visit>
  void for_cell(const uint32_t* row, size_t column, const Visit& visit) const {
    Tuple::Parts columns{};
    for (size_t place = 0; place < strength_ && place <= column; ++place) {
      const uint32_t stride = before_[place][column];
      const uint32_t own = term(place, column, row[column]);
      columns[place] = static_cast<uint32_t>(column);
      if (strength_ == 1) return visit(own, stride, columns);
      descend(row, strength_, place, own, columns,
              [&](uint32_t number, const Tuple::Parts& all) { visit(number, stride, all); });
    }
  }

 private:
  /// Chooses the columns of the places below `above`, except for the place that is `pinned`.
  template <class Visit>
  void descend(const uint32_t* row, size_t above, size_t pinned, uint32_t sum,
               Tuple::Parts& columns, const Visit& visit) const {
    const size_t place = above - 1 == pinned ? above - 2 : above - 1;
    const size_t first = place > pinned ? columns[pinned] + place - pinned : place;
    const size_t end = place + 1 == strength_ ? columns_ : columns[place + 1];
    const uint32_t* const starts = before_[place + 1].data();
    const uint32_t* const strides = before_[place].data();
    const bool is_last = place == 0 || (place == 1 && pinned == 0);
    for (size_t column = first; is_last && column < end; ++column) {
      columns[place] = static_cast<uint32_t>(column);
      visit(sum + starts[column] + row[column] * strides[column], columns);
    }
    for (size_t column = first; !is_last && column < end; ++column) {
      columns[place] = static_cast<uint32_t>(column);
      descend(row, place, pinned, sum + term(place, column, row[column]), columns, visit);
    }
  }

  size_t strength_;
  size_t columns_;
  size_t tuples_in_row_;
  /// By strength and column, how many tuples the columns before that one have.
  std::vector<std::vector<uint32_t>> before_;
};

/// Says of each tuple whether some path has it. Throws `TooTangled` if that takes too long, but
/// never for paths that are few enough to list.
std::vector<bool> occurring_tuples(const Paths& paths, const TupleIndex& index);

}  // namespace gpu_sharding
