#pragma once

#include <unordered_map>

#include "plan/machine.h"
#include "plan/space/space.h"

namespace gpu_sharding {

/// Turns expressions into diagrams, which have the expression's result for all cases at once. The
/// interpreter computes every operation, but once for each distinct choice of operands instead of
/// once for each case.
class Translator {
 public:
  /// The leaves of the cases for which evaluating throws an `Error`, and an `UnknownFact`.
  static constexpr Diagram kFails = Diagrams::leaf(2);
  static constexpr Diagram kUnknown = Diagrams::leaf(3);
  static constexpr Diagram kFirstValue = Diagrams::leaf(4);

  /// Device facts come from this group of the machine.
  Translator(Space& space, const Machine& machine, size_t group);

  // Each of these is `kNo` outside the set `care`. A `TooTangled` from them names the expression.

  /// Returns `kYes` where a clause holds. They are tried in order, so an error counts only if no
  /// earlier clause holds.
  Diagram any_of(const std::vector<Clause>& clauses, Diagram care);
  Diagram truth(const Expression& condition, Diagram care) {
    return any_of(clauses_of(condition), care);
  }
  /// Returns a leaf for each value.
  Diagram values(const Expression& expression, Diagram care);
  /// Returns a leaf for each text that the expression gives in a template.
  Diagram texts(const Expression& field, Diagram care);

  const Value& value_of(Diagram leaf) const { return values_[leaf - kFirstValue]; }

 private:
  using Locals = std::vector<Diagram>;

  Diagram leaf_for(const Value& value);
  Diagram value(const Node& node, const Locals& locals);
  Diagram truth(const Node& node, const Locals& locals);
  Diagram clause(const Clause& clause, Diagram care);
  std::optional<Diagram> clause_case_by_case(const Clause& clause, Diagram care);
  void set_care(Diagram care);
  void bind(const Rows& rows);

  Diagram cells(size_t slot, bool as_text);
  Diagram helper(const Node& node, const Locals& locals);
  Diagram arithmetic(const Node& node, const Locals& locals);
  Diagram comparison(const Node& node, const Locals& locals);
  std::optional<Diagram> reduction(const Node& node, const Locals& locals);
  Diagram comprehension(const Node& node, const Locals& locals);

  Diagram compute(const std::function<Value()>& operation);
  Diagram apply(Diagram left, Diagram right,
                const std::function<Value(const Value&, const Value&)>& operation);
  /// Applies the node's own operation to these operands.
  Diagram apply(const Node& node, const std::vector<Diagram>& operands);
  Diagram tuple_of(const std::vector<Diagram>& items);
  Diagram truth_of(Diagram values);
  Diagram choose(Diagram truth, Diagram if_true, Diagram if_false);
  /// Returns `result`, but the first error of the `operands` where they have one.
  Diagram after(const std::vector<Diagram>& operands, Diagram result);

  Space& space_;
  Diagrams& diagrams_;
  Bindings bindings_;
  Diagram care_ = Diagrams::kYes;
  bool has_failed_ = false;  ///< Some operation has thrown for some operands.
  std::vector<Value> values_;
  std::unordered_map<int64_t, Diagram> integers_;
  std::unordered_map<std::string, Diagram> others_;
  std::map<std::pair<const Node*, Locals>, Diagram> helpers_;  ///< They hold for `care_`.
  std::map<size_t, Diagram> parameters_;                       ///< They hold for `care_`.
};

}  // namespace gpu_sharding
