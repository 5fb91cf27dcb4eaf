#pragma once

#include "narrow/term.h"

namespace gpu_sharding {

/// An axis of a matrix, as `narrow` sees it. Its rows are the values of one column of the paths.
class NarrowedAxis {
 public:
  /// `position` is the axis's place among the declarations.
  NarrowedAxis(size_t position, std::vector<AxisQuantity> parameters);

  size_t position() const { return position_; }
  /// Returns the rows from the smallest on: by their numbers, and else as they are declared.
  const std::vector<uint32_t>& by_size() const { return by_size_; }
  uint32_t rank_of(uint32_t row) const { return ranks_[row]; }

  /// Returns the rows that are likeliest to behave unlike the others: the smallest, the largest,
  /// and for whole numbers the best and the worst aligned.
  const std::vector<uint32_t>& telling_rows() const { return telling_rows_; }
  Strings parameter_names() const;

  /// Returns the simplest term that holds for the rows that failed, and for none that passed.
  AxisTerm describe(const Findings& findings) const;
  /// Returns the row that it is best to try next, or nothing if the term is settled. `first` is the
  /// row that is known to fail.
  std::optional<uint32_t> next_to_try(const Findings& findings, uint32_t first) const;

 private:
  AxisTerm list_of_values(const Findings& findings) const;
  std::optional<uint32_t> most_disputed(const std::vector<AxisTerm>& terms,
                                        const Findings& findings) const;

  size_t position_;
  size_t parameter_count_;
  std::vector<AxisQuantity> quantities_;  ///< The parameters come first.
  std::vector<uint32_t> by_size_;
  std::vector<uint32_t> ranks_;
  std::vector<uint32_t> telling_rows_;
};

}  // namespace gpu_sharding
