#pragma once

#include <map>

#include "expr/value.h"
#include "narrow/finding.h"

namespace gpu_sharding {

/// A condition on one axis.
struct AxisTerm {
  std::string text;  ///< It is empty if the term holds for every row.
  std::vector<bool> rows;
};

/// An axis of a matrix, as `narrow` sees it. Its rows are the values of one column of the paths.
class NarrowedAxis {
 public:
  struct Quantity {
    std::string name;     ///< A parameter, or an item of one, such as `tile[0]`.
    Value::Items values;  ///< There is one for each row.
  };

  /// `position` is the axis's place among the declarations.
  NarrowedAxis(size_t position, std::vector<Quantity> parameters);

  size_t position() const { return position_; }
  /// Returns the rows from the smallest on: by their numbers, and else as they are declared.
  const std::vector<uint32_t>& by_size() const { return by_size_; }
  uint32_t rank_of(uint32_t row) const { return ranks_[row]; }

  /// Whether the case failed with each row that was tried. It is nothing where that cannot be
  /// known.
  using Findings = std::map<uint32_t, Finding>;

  /// Returns the simplest term that holds for the rows that failed, and for none that passed.
  AxisTerm describe(const Findings& findings) const;
  /// Returns the row that it is best to try next, or nothing if the term is settled. `first` is the
  /// row that is known to fail.
  std::optional<uint32_t> next_to_try(const Findings& findings, uint32_t first) const;

 private:
  /// Returns the terms that fit the findings, the simplest first. None is a list of values.
  std::vector<AxisTerm> fitting_terms(const Findings& findings) const;
  AxisTerm list_of_values(const Findings& findings) const;
  std::optional<uint32_t> most_disputed(const std::vector<AxisTerm>& terms,
                                        const Findings& findings) const;

  size_t position_;
  size_t parameter_count_;
  std::vector<Quantity> quantities_;  ///< The parameters come first.
  std::vector<uint32_t> by_size_;
  std::vector<uint32_t> ranks_;
};

}  // namespace gpu_sharding
