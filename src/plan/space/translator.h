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
  using Ref = Diagrams::Ref;

  /// The leaves of the cases for which evaluating throws an `Error`, and an `UnknownFact`.
  static constexpr Ref kFails = Diagrams::leaf(2);
  static constexpr Ref kUnknown = Diagrams::leaf(3);
  static constexpr Ref kFirstValue = Diagrams::leaf(4);

  /// Device facts come from this group of the machine.
  Translator(Space& space, const Machine& machine, size_t group);

  // Each of these is `kNo` outside the set `care`. A `TooTangled` from them names the expression.

  /// Returns `kYes` where a clause holds. They are tried in order, so an error counts only if no
  /// earlier clause holds.
  Ref any_of(const std::vector<Clause>& clauses, Ref care);
  Ref truth(const Expression& condition, Ref care) { return any_of(clauses_of(condition), care); }
  /// Returns a leaf for each value.
  Ref values(const Expression& expression, Ref care);
  /// Returns a leaf for each text that the expression gives in a template.
  Ref texts(const Expression& field, Ref care);

  const Value& value_of(Ref leaf) const { return values_[leaf - kFirstValue]; }
  Ref leaf_for(const Value& value);

 private:
  using Locals = std::vector<Ref>;

  Ref value(const Node& node, const Locals& locals);
  Ref truth(const Node& node, const Locals& locals);
  Ref clause(const Clause& clause, Ref care);
  std::optional<Ref> clause_case_by_case(const Clause& clause, Ref care);
  void set_care(Ref care);
  void bind(const Rows& rows);

  Ref cells(size_t slot, bool as_text);
  Ref helper(const Node& node, const Locals& locals);
  Ref arithmetic(const Node& node, const Locals& locals);
  Ref comparison(const Node& node, const Locals& locals);
  std::optional<Ref> reduction(const Node& node, const Locals& locals);
  Ref comprehension(const Node& node, const Locals& locals);

  Ref compute(const std::function<Value()>& operation);
  Ref apply(Ref left, Ref right, const std::function<Value(const Value&, const Value&)>& operation);
  /// Applies the node's own operation to these operands.
  Ref apply(const Node& node, const std::vector<Ref>& operands);
  Ref tuple_of(const std::vector<Ref>& items);
  Ref truth_of(Ref values);
  Ref choose(Ref truth, Ref if_true, Ref if_false);
  /// Returns `result`, but the first error of the `operands` where they have one.
  Ref after(const std::vector<Ref>& operands, Ref result);

  Space& space_;
  Diagrams& diagrams_;
  Bindings bindings_;
  Ref care_ = Diagrams::kYes;
  bool has_failed_ = false;  ///< Some operation has thrown for some operands.
  std::vector<Value> values_;
  std::unordered_map<int64_t, Ref> integers_;
  std::unordered_map<std::string, Ref> others_;
  std::map<std::pair<const Node*, Locals>, Ref> helpers_;  ///< They are for `care_`.
  std::map<size_t, Ref> parameters_;                       ///< So are these.
};

/// Runs `step`, and makes a `TooTangled` from it that has no place name the expression.
Diagrams::Ref naming_if_tangled(const Expression& expression,
                                const std::function<Diagrams::Ref()>& step);

}  // namespace gpu_sharding
