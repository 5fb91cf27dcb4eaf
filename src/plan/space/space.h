#pragma once

#include "diagram/paths.h"
#include "plan/case_set.h"

namespace gpu_sharding {

/// A part of a condition. The condition holds if any of its clauses does.
struct Clause {
  const Expression* expression;  ///< It is the one that an error names.
  const Node* node;
  bool is_negated;
};

/// Splits a condition at `or`, and at `and` within a `not`.
std::vector<Clause> clauses_of(const Expression& condition);

/// Returns the axes that the node reads, in order.
std::vector<uint32_t> axes_read_by(const Node& node, const Matrix& matrix);

/// The combinations of one matrix, as the assignments of decision diagrams. Each axis that varies
/// is a variable, and the variables' order depends only on the declarations. Further variables are
/// kept free for the values that a level covers in place of an axis's rows.
class Space {
 public:
  /// Throws if the matrix has too many axes. No axis may be empty.
  explicit Space(const Matrix& matrix);

  const Matrix& matrix() const { return matrix_; }
  Diagrams& diagrams() { return diagrams_; }

  /// Returns the axes that vary, in the order of their variables. They are the columns of `paths`.
  const std::vector<uint32_t>& axes() const { return axes_; }
  const std::vector<uint32_t>& axis_variables() const { return variables_; }
  /// Returns the free variable for the groups of an axis's rows.
  uint32_t group_variable(size_t axis) const { return group_variables_.at(axis); }
  /// Returns the free variables for a level's `OVER`.
  const std::vector<uint32_t>& over_variables(size_t level) const { return over_variables_[level]; }

  /// Returns the diagram that asks for the axis alone.
  Diagram by_row(size_t axis, const std::function<Diagram(uint32_t)>& leaf_of_row);

  Paths paths(Diagram diagram) { return {diagrams_, diagram, variables_}; }
  uint32_t row_of(size_t axis, uint32_t value) const;
  Rows rows_of(const Assignment& path) const;
  Assignment path_of(const Rows& rows) const;
  /// `diagram` must ask only for axes.
  Diagram leaf_at(Diagram diagram, const Rows& rows) const;

 private:
  const Matrix& matrix_;
  std::vector<uint32_t> axes_;
  std::vector<uint32_t> variables_;
  std::map<size_t, uint32_t> group_variables_;
  std::vector<std::vector<uint32_t>> over_variables_;
  /// For each axis with ranks, the row of each rank. Its variable's value is the rank.
  std::vector<std::vector<uint32_t>> ranked_rows_;
  Diagrams diagrams_{{}, 0};
};

/// Returns every expression of the matrix that says of a case whether something applies to it.
std::vector<const Expression*> conditions_of(const Matrix& matrix);

}  // namespace gpu_sharding
