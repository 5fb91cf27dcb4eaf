#include "plan/space/space.h"

#include "base/number.h"
#include "diagram/order.h"

namespace gpu_sharding {
namespace {

void add_clauses(std::vector<Clause>& clauses, Clause whole, int helpers_left) {
  const Node& node = *whole.node;
  const auto add = [&](const Node& part, bool is_negated, int left) {
    add_clauses(clauses, {whole.expression, &part, is_negated}, left);
  };
  if (node.kind == (whole.is_negated ? Node::Kind::And : Node::Kind::Or)) {
    for (const Node& child : node.children) add(child, whole.is_negated, helpers_left);
  } else if (node.kind == Node::Kind::Unary && node.operators[0] == Operator::Not) {
    add(node.children[0], !whole.is_negated, helpers_left);
  } else if (node.kind == Node::Kind::Helper && node.children.empty() && helpers_left > 0) {
    add(node.helper->root, whole.is_negated, helpers_left - 1);
  } else {
    clauses.push_back(whole);
  }
}

std::vector<uint32_t> order_axes(const Matrix& matrix) {
  constexpr size_t kMostAxes = 1000;
  std::vector<uint32_t> varying;
  std::vector<uint32_t> position(matrix.axes.size());
  for (uint32_t axis = 0; axis < matrix.axes.size(); ++axis) {
    position[axis] = static_cast<uint32_t>(varying.size());
    if (matrix.axes[axis].rows() > 1) varying.push_back(axis);
  }
  if (varying.size() > kMostAxes) {
    throw Error(matrix.place,
                cat("this matrix has ", with_commas(varying.size()),
                    " axes that vary, and the limit is ", with_commas(kMostAxes)),
                "split it, or tie parameters that vary together in one gpu_sharding_param()");
  }
  std::vector<std::vector<uint32_t>> scopes;
  for (const Expression* condition : conditions_of(matrix)) {
    for (const Clause& clause : clauses_of(*condition)) {
      scopes.emplace_back();
      for (const uint32_t axis : axes_read_by(*clause.node, matrix)) {
        if (matrix.axes[axis].rows() > 1) scopes.back().push_back(position[axis]);
      }
    }
  }
  std::vector<uint32_t> order = order_variables(varying.size(), scopes);
  for (uint32_t& axis : order) axis = varying[axis];
  return order;
}

/// A matrix that could be walked instead gets about as much work as that would be.
int64_t work_for(const Matrix& matrix) {
  constexpr double kMostWork = 6e7;
  return static_cast<int64_t>(std::min(kMostWork, 2e6 + 6 * matrix.combination_count()));
}

}  // namespace

std::vector<Clause> clauses_of(const Expression& condition) {
  // Derived parameters that each use another twice would give exponentially many clauses.
  constexpr int kDeepestHelper = 3;
  std::vector<Clause> clauses;
  add_clauses(clauses, {&condition, &condition.root, false}, kDeepestHelper);
  return clauses;
}

std::vector<uint32_t> axes_read_by(const Node& node, const Matrix& matrix) {
  std::set<uint32_t> axes;
  any_node(node, [&](const Node& part) {
    if (part.kind == Node::Kind::Parameter)
      axes.insert(static_cast<uint32_t>(matrix.parameters[part.slot].axis));
    return false;
  });
  return {axes.begin(), axes.end()};
}

std::vector<const Expression*> conditions_of(const Matrix& matrix) {
  std::vector<const Expression*> conditions;
  const auto add = [&](const std::optional<Expression>& condition) {
    if (condition) conditions.push_back(&*condition);
  };
  for (const Mark& mark : matrix.marks) add(mark.condition.when);
  for (const InvalidRule& rule : matrix.invalid) add(rule.condition.when);
  for (const Condition& large : matrix.large) add(large.when);
  for (const LevelRule& rule : matrix.levels) add(rule.filter);
  for (const OptionChange& change : matrix.changes) add(change.condition.when);
  for (const XfailRule& rule : matrix.xfail) add(rule.condition.when);
  return conditions;
}

Space::Space(const Matrix& matrix)
    : matrix_(matrix),
      axes_(order_axes(matrix)),
      over_variables_(matrix.levels.size()),
      ranked_rows_(matrix.axes.size()) {
  // A variable of OVER comes right after the last axis that it depends on.
  std::multimap<size_t, uint32_t*> waiting;
  for (size_t level = 0; level < matrix.levels.size(); ++level) {
    const std::vector<Template>& over = matrix.levels[level].over;
    over_variables_[level].resize(over.size());
    for (size_t at = 0; at < over.size(); ++at) {
      const std::vector<uint32_t> read = axes_read_by(over[at].fields()[0]->root, matrix);
      size_t last = axes_.size() - 1;
      while (last > 0 && !has(read, axes_[last])) --last;
      waiting.emplace(last, &over_variables_[level][at]);
    }
  }
  std::vector<uint32_t> sizes;
  const auto add_variable = [&](size_t size) {
    sizes.push_back(static_cast<uint32_t>(size));
    return static_cast<uint32_t>(sizes.size() - 1);
  };
  for (size_t column = 0; column < axes_.size(); ++column) {
    const Axis& axis = matrix.axes[axes_[column]];
    variables_.push_back(add_variable(axis.rows()));
    if (!axis.groups.empty()) group_variables_[axes_[column]] = add_variable(1);
    for (auto [entry, end] = waiting.equal_range(column); entry != end; ++entry)
      *entry->second = add_variable(1);
    std::vector<uint32_t>& rows = ranked_rows_[axes_[column]] = axis.ranks;
    for (uint32_t row = 0; row < rows.size(); ++row) rows[axis.ranks[row]] = row;
  }
  diagrams_ = Diagrams(std::move(sizes), work_for(matrix));
}

uint32_t Space::row_of(size_t axis, uint32_t value) const {
  return ranked_rows_[axis].empty() ? value : ranked_rows_[axis][value];
}

Diagram Space::by_row(size_t axis, const std::function<Diagram(uint32_t)>& leaf_of_row) {
  const auto column = std::find(axes_.begin(), axes_.end(), axis);
  if (column == axes_.end()) return leaf_of_row(0);
  return diagrams_.branch(variables_[static_cast<size_t>(column - axes_.begin())],
                          [&](uint32_t value) { return leaf_of_row(row_of(axis, value)); });
}

Rows Space::rows_of(const Assignment& path) const {
  Rows rows(matrix_.axes.size());
  for (size_t column = 0; column < axes_.size(); ++column)
    rows[axes_[column]] = row_of(axes_[column], path[column]);
  return rows;
}

Assignment Space::path_of(const Rows& rows) const {
  Assignment path;
  for (const uint32_t axis : axes_) {
    const std::vector<uint32_t>& ranks = matrix_.axes[axis].ranks;
    path.push_back(ranks.empty() ? rows[axis] : ranks[rows[axis]]);
  }
  return path;
}

Diagram Space::leaf_at(Diagram diagram, const Rows& rows) const {
  const Assignment path = path_of(rows);
  for (size_t column = 0; column < path.size(); ++column)
    diagram = diagrams_.child(diagram, variables_[column], path[column]);
  return diagram;
}

}  // namespace gpu_sharding
