#include "plan/idle_changes.h"

#include "base/suggest.h"
#include "plan/space/examples.h"

namespace gpu_sharding {
namespace {

/// Says whether the condition holds for a case, or could on another machine or once more is built.
bool may_hold(const Condition& condition, const MatrixPlan& part, const Machine& machine) {
  if (!condition.when || part.matrix->combination_count() == 0 || part.matrix->may_adopt_more ||
      reads_device(*condition.when))
    return true;
  Case current(*part.set, machine);
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    current.seek(number);
    try {
      if (current.satisfies(condition)) return true;
    } catch (const Error&) {
      continue;  // A rule bars the case, or planning would have failed.
    }
  }
  return part.count_unlisted() > 0 && may_hold_anywhere(*condition.when, *part.matrix, machine);
}

/// Looks among the matrices' values for one that a string of the expression misspells.
std::string hint_for(const Expression& when, const std::vector<const Matrix*>& matrices) {
  std::set<std::string> values;
  for (const Matrix* matrix : matrices) {
    values.insert(matrix->name);
    for (const Parameter& parameter : matrix->parameters) {
      for (const Cell& cell : parameter.cells) {
        for (const Value& value :
             cell.value.has_items() ? cell.value.items() : Value::Items{cell.value}) {
          if (value.is_string()) values.insert(value.string());
        }
      }
    }
  }
  std::optional<std::string> guess;
  any_node(when.root, [&](const Node& node) {
    if (node.kind != Node::Kind::Literal || !node.value.is_string() ||
        values.count(node.value.string()) != 0)
      return false;
    guess = closest(node.value.string(), {values.begin(), values.end()});
    return guess.has_value();
  });
  return cat(offer_guess(guess), "correct the condition, or remove the call");
}

}  // namespace

void refuse_idle_changes(const Plan& plan) {
  struct Change {
    const Condition* condition;
    std::vector<const Matrix*> matrices = {};
    bool is_idle = true;
  };
  std::vector<Change> changes;
  for (const MatrixPlan& part : plan.matrices) {
    for (const auto& [condition, options] : part.matrix->changes) {
      const auto is_same = [&call = condition.place.call](const Change& change) {
        return change.condition->place.call == call;
      };
      auto change = std::find_if(changes.begin(), changes.end(), is_same);
      if (change == changes.end()) change = changes.insert(change, {&condition});
      change->matrices.push_back(part.matrix);
      change->is_idle = change->is_idle && !may_hold(condition, part, plan.machine);
    }
  }
  ErrorCollector errors;
  for (const Change& change : changes) {
    if (!change.is_idle) continue;
    errors.attempt([&] {
      const Expression& when = change.condition->when.value();
      throw when.error(when.root.span, "this holds for no case", hint_for(when, change.matrices));
    });
  }
  errors.throw_if_any();
}

}  // namespace gpu_sharding
