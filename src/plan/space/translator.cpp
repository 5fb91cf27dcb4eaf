#include "plan/space/translator.h"

#include "expr/evaluate.h"
#include "expr/work.h"

namespace gpu_sharding {
namespace {

/// Says whether the leaf is an error or outside the cases that matter, which no operation changes.
bool is_no_value(Diagram diagram) {
  return Diagrams::is_leaf(diagram) && diagram < Translator::kFirstValue;
}

/// Returns an expression that does what the node does, to its first `count` locals.
Expression operation_of(const Node& node, size_t count) {
  Expression operation{"", {}, {node.kind, {}, {}, node.operators}};
  operation.root.builtin = node.builtin;
  operation.root.regex = node.regex;
  operation.root.children.assign(count, {Node::Kind::Local, {}});
  for (size_t slot = 0; slot < count; ++slot) operation.root.children[slot].slot = slot;
  return operation;
}

/// Runs `step`, and makes a `TooTangled` from it that has no place name the expression.
Diagram blaming_if_tangled(const Expression& expression, const std::function<Diagram()>& step) {
  try {
    return step();
  } catch (const TooTangled& error) {
    if (error.place.call) throw;
    throw TooTangled(expression.error(
        expression.root.span,
        "this is too tangled to work out for all cases at once, and they are too many to try",
        "give its parameters fewer values, write several rules that each read few, or give the "
        "combinations that are "
        "valid as the rows of one gpu_sharding_param()"));
  }
}

}  // namespace

Translator::Translator(Space& space, const Machine& machine, size_t group)
    : space_(space), diagrams_(space.diagrams()) {
  bindings_.cells.resize(space.matrix().parameters.size());
  bindings_.device = machine.groups.empty() ? nullptr : &machine.groups[group].device;
  bindings_.device_count = machine.device_count();
}

Diagram Translator::leaf_for(const Value& value) {
  diagrams_.spend(value.is_whole() ? 2 : 10 + value.weight());
  const Diagram next = kFirstValue + static_cast<Diagram>(values_.size());
  const Diagram leaf = value.kind() == Value::Kind::Integer
                           ? integers_.try_emplace(value.whole(), next).first->second
                           : others_.try_emplace(value.source(), next).first->second;
  if (leaf != next) return leaf;
  values_.push_back(value);
  diagrams_.spend(20);  // This bounds the memory.
  return leaf;
}

void Translator::bind(const Rows& rows) {
  const std::vector<Parameter>& parameters = space_.matrix().parameters;
  diagrams_.spend(10 + parameters.size() / 4);
  for (size_t slot = 0; slot < parameters.size(); ++slot)
    bindings_.cells[slot] = &parameters[slot].cells[rows[parameters[slot].axis]];
}

Diagram Translator::compute(const std::function<Value()>& operation) {
  constexpr size_t kStepsToThrow = 100;
  Value result;
  try {
    result = operation();
  } catch (const Error& error) {
    diagrams_.spend(kStepsToThrow);
    has_failed_ = true;
    return dynamic_cast<const UnknownFact*>(&error) != nullptr ? kUnknown : kFails;
  }
  return leaf_for(result);
}

Diagram Translator::apply(Diagram left, Diagram right,
                          const std::function<Value(const Value&, const Value&)>& operation) {
  return diagrams_.combine(left, right, [&](Diagram a, Diagram b) -> std::optional<Diagram> {
    if (is_no_value(a)) return a;
    if (b == Diagrams::kNo || (Diagrams::is_leaf(a) && is_no_value(b))) return b;
    if (!Diagrams::is_leaf(a) || !Diagrams::is_leaf(b)) return std::nullopt;
    const auto on_leaves = [&] { return operation(value_of(a), value_of(b)); };
    return compute(std::cref(on_leaves));
  });
}

Diagram Translator::tuple_of(const std::vector<Diagram>& items) {
  Diagram tuple = leaf_for(Value::of_tuple({}));
  for (const Diagram item : items) {
    tuple = apply(tuple, item, [](const Value& earlier, const Value& last) {
      Value::Items all = earlier.items();
      all.push_back(last);
      return Value::of_tuple(std::move(all));
    });
  }
  return tuple;
}

Diagram Translator::apply(const Node& node, const std::vector<Diagram>& operands) {
  const Expression operation = operation_of(node, operands.size());
  if (operands.size() == 1 || operands.size() == 2) {
    return apply(operands[0], operands.back(), [&](const Value& first, const Value& last) {
      return evaluate(operation, bindings_, {first, last});
    });
  }
  const Diagram all = tuple_of(operands);
  return apply(all, all, [&](const Value& tuple, const Value&) {
    return evaluate(operation, bindings_, tuple.items());
  });
}

Diagram Translator::truth_of(Diagram values) {
  return diagrams_.map(values, [&](Diagram leaf) {
    if (is_no_value(leaf)) return leaf;
    return value_of(leaf).truthy() ? Diagrams::kYes : Diagrams::kNo;
  });
}

Diagram Translator::choose(Diagram truth, Diagram if_true, Diagram if_false) {
  const Diagram chosen =
      diagrams_.combine(truth, if_true, [](Diagram a, Diagram b) -> std::optional<Diagram> {
        if (a == Diagrams::kYes) return b;
        return Diagrams::is_leaf(a) ? std::optional(a) : std::nullopt;
      });
  if (if_false == Diagrams::kNo) return chosen;
  return diagrams_.first_of(chosen,
                            diagrams_.only_in(diagrams_.where_is(truth, Diagrams::kNo), if_false));
}

Diagram Translator::after(const std::vector<Diagram>& operands, Diagram result) {
  for (auto operand = operands.rbegin(); has_failed_ && operand != operands.rend(); ++operand) {
    const auto error_only = [](Diagram leaf) { return is_no_value(leaf) ? leaf : Diagrams::kNo; };
    result = diagrams_.first_of(diagrams_.map(*operand, error_only), result);
  }
  return result;
}

Diagram Translator::cells(size_t slot, bool as_text) {
  const Parameter& parameter = space_.matrix().parameters[slot];
  return diagrams_.only_in(care_, space_.by_row(parameter.axis, [&](uint32_t row) {
    const Cell& cell = parameter.cells[row];
    return leaf_for(as_text ? Value::of_string(cell.text) : cell.value);
  }));
}

Diagram Translator::helper(const Node& node, const Locals& locals) {
  Locals arguments;
  for (const Node& child : node.children) arguments.push_back(value(child, locals));
  const std::pair key(&node.helper->root, arguments);
  if (helpers_.count(key) == 0)
    helpers_.emplace(key, after(arguments, value(*key.first, arguments)));
  return helpers_.at(key);
}

Diagram Translator::arithmetic(const Node& node, const Locals& locals) {
  Diagram result = value(node.children[0], locals);
  for (size_t at = 0; at < node.operators.size(); ++at) {
    result =
        apply(result, value(node.children[at + 1], locals), [&](const Value& a, const Value& b) {
          Value made = apply_arithmetic(node.operators[at], a, b);
          return made.is_number() ? made : WorkMeter().admit(std::move(made));
        });
  }
  return result;
}

Diagram Translator::comparison(const Node& node, const Locals& locals) {
  Diagram holds = Diagrams::kYes;
  Diagram left = value(node.children[0], locals);
  for (size_t at = 0; at < node.operators.size(); ++at) {
    const Diagram right = value(node.children[at + 1], locals);
    const Diagram link = apply(left, right, [&](const Value& a, const Value& b) {
      return Value::of_integer(apply_comparison(node.operators[at], a, b) ? 1 : 0);
    });
    holds = choose(holds, truth_of(link), Diagrams::kNo);
    left = right;
  }
  return holds;
}

/// Works through the items of `any`, `all`, `min`, `max` or `len` one by one, if they are written
/// out. As one tuple, thirty flags would have a billion values.
std::optional<Diagram> Translator::reduction(const Node& node, const Locals& locals) {
  if (!has(Strings{"any", "all", "min", "max", "len"}, node.name)) return std::nullopt;
  const Node* list = node.children.size() == 1 ? node.children.data() : &node;
  const Node* loop = list->kind == Node::Kind::Comprehension ? list : nullptr;
  if (loop != nullptr) list = loop->children.data();
  if (list != &node && list->kind != Node::Kind::Tuple) return std::nullopt;
  const Expression operation = operation_of(node, 2);
  const bool counts = node.name == "len";
  // The result so far is kept in a tuple, which is empty until an item counts.
  Diagram so_far = tuple_of({});
  std::vector<Diagram> sources;
  for (const Node& child : list->children) {
    Diagram item = sources.emplace_back(value(child, locals));
    Locals inner = locals;
    inner.push_back(item);
    if (loop != nullptr) item = value(loop->children[2], inner);
    const Diagram with_item = apply(so_far, item, [&](const Value& earlier, const Value& next) {
      const bool is_first = earlier.items().empty();
      if (counts)
        return Value::of_tuple({Value::of_integer(is_first ? 1 : earlier.items()[0].whole() + 1)});
      return Value::of_tuple(
          {evaluate(operation, bindings_, {is_first ? next : earlier.items()[0], next})});
    });
    so_far = loop == nullptr
                 ? with_item
                 : after({so_far}, choose(truth(loop->children[1], inner), with_item, so_far));
  }
  const Expression of_nothing = operation_of(node, 1);
  return after(sources, apply(so_far, so_far, [&](const Value& result, const Value&) {
                 return result.items().empty() ? evaluate(of_nothing, bindings_, {result})
                                               : result.items()[0];
               }));
}

/// Evaluates the node whole, for each choice of the locals and of the rows that it reads.
Diagram Translator::comprehension(const Node& node, const Locals& locals) {
  const Matrix& matrix = space_.matrix();
  const std::vector<uint32_t> axes = axes_read_by(node, matrix);
  std::vector<Diagram> inputs = locals;
  for (const uint32_t axis : axes) {
    const auto number_of = [&](uint32_t row) { return leaf_for(Value::of_integer(row)); };
    inputs.push_back(diagrams_.only_in(care_, space_.by_row(axis, number_of)));
  }
  const Expression whole{"", {}, node};
  const Diagram all = tuple_of(inputs);
  return apply(all, all, [&](const Value& tuple, const Value&) {
    Value::Items items = tuple.items();
    Rows rows(matrix.axes.size());
    for (size_t at = 0; at < axes.size(); ++at)
      rows[axes[at]] = static_cast<uint32_t>(items[locals.size() + at].whole());
    bind(rows);
    items.resize(locals.size());
    return evaluate(whole, bindings_, std::move(items));
  });
}

Diagram Translator::value(const Node& node, const Locals& locals) {
  using Kind = Node::Kind;
  diagrams_.spend(1);
  const std::vector<Node>& children = node.children;
  switch (node.kind) {
    case Kind::Literal: return leaf_for(node.value);
    case Kind::Local: return locals.at(node.slot);
    case Kind::Parameter:
      if (parameters_.count(node.slot) == 0)
        parameters_.emplace(node.slot, cells(node.slot, false));
      return parameters_.at(node.slot);
    case Kind::Helper: return helper(node, locals);
    case Kind::Arithmetic: return arithmetic(node, locals);
    case Kind::Comprehension: return comprehension(node, locals);
    case Kind::Comparison:
      return choose(comparison(node, locals), leaf_for(Value::of_bool(true)),
                    diagrams_.only_in(care_, leaf_for(Value::of_bool(false))));
    case Kind::Conditional: {
      const Diagram condition = truth(children[1], locals);
      const Diagram if_true = value(children[0], locals);
      return choose(condition, if_true, value(children[2], locals));
    }
    case Kind::And:
    case Kind::Or: {
      Diagram result = value(children[0], locals);
      for (size_t at = 1; at < children.size(); ++at) {
        const Diagram next = value(children[at], locals);
        result = node.kind == Kind::And ? choose(truth_of(result), next, result)
                                        : choose(truth_of(result), result, next);
      }
      return result;
    }
    default: break;
  }
  if (const auto reduced = node.kind == Kind::Builtin ? reduction(node, locals) : std::nullopt)
    return *reduced;
  std::vector<Diagram> operands;
  for (const Node& child : children) operands.push_back(value(child, locals));
  return apply(node, operands);
}

/// Outside `care_`, the result means nothing.
Diagram Translator::truth(const Node& node, const Locals& locals) {
  using Kind = Node::Kind;
  if (node.kind == Kind::Comparison) return comparison(node, locals);
  if (node.kind == Kind::Unary && node.operators[0] == Operator::Not)
    return choose(truth(node.children[0], locals), Diagrams::kNo, Diagrams::kYes);
  if (node.kind != Kind::And && node.kind != Kind::Or) return truth_of(value(node, locals));
  Diagram result = truth(node.children[0], locals);
  for (size_t at = 1; at < node.children.size(); ++at) {
    const Diagram next = truth(node.children[at], locals);
    result = node.kind == Kind::And ? choose(result, next, Diagrams::kNo)
                                    : diagrams_.first_of(result, next);
  }
  return result;
}

void Translator::set_care(Diagram care) {
  if (std::exchange(care_, care) == care) return;
  helpers_.clear();
  parameters_.clear();
}

Diagram Translator::clause(const Clause& clause, Diagram care) {
  set_care(care);
  const Diagram holds = truth(*clause.node, {});
  return diagrams_.only_in(
      care, clause.is_negated ? choose(holds, Diagrams::kNo, Diagrams::kYes) : holds);
}

/// Evaluates the clause for each choice of its axes that the set has, if those are few.
std::optional<Diagram> Translator::clause_case_by_case(const Clause& clause, Diagram care) {
  constexpr double kMostChoices = 200'000;
  const Matrix& matrix = space_.matrix();
  const std::vector<uint32_t> read = axes_read_by(*clause.node, matrix);
  std::vector<uint32_t> axes;
  std::vector<uint32_t> variables;
  for (size_t column = 0; column < space_.axes().size(); ++column) {
    if (!has(read, space_.axes()[column])) continue;
    axes.push_back(space_.axes()[column]);
    variables.push_back(space_.axis_variables()[column]);
  }
  const Diagram choices = diagrams_.project(care, variables);
  if (Paths(diagrams_, choices, variables).count() > kMostChoices) return std::nullopt;
  const Expression whole{"", {}, *clause.node};
  Rows rows(matrix.axes.size());
  std::function<Diagram(size_t, Diagram)> walk = [&](size_t at, Diagram rest) {
    if (rest == Diagrams::kNo) return rest;
    if (at < axes.size()) {
      return diagrams_.branch(variables[at], [&](uint32_t value) {
        rows[axes[at]] = space_.row_of(axes[at], value);
        return walk(at + 1, diagrams_.child(rest, variables[at], value));
      });
    }
    bind(rows);
    const Diagram leaf =
        compute([&] { return Value::of_integer(evaluate(whole, bindings_).truthy() ? 1 : 0); });
    if (is_no_value(leaf)) return leaf;
    return value_of(leaf).truthy() == clause.is_negated ? Diagrams::kNo : Diagrams::kYes;
  };
  return diagrams_.only_in(care, walk(0, choices));
}

// A clause is cheapest by itself, because its diagram then has only its own axes. One that has too
// many values for that is put off, and translated only for the cases that the others leave.
Diagram Translator::any_of(const std::vector<Clause>& clauses, Diagram care) {
  constexpr int64_t kWorkByItself = 100'000;
  std::vector<Diagram> parts;
  std::vector<size_t> put_off;
  for (const Clause& own : clauses) {
    const auto part = diagrams_.within(kWorkByItself, [&] { return clause(own, Diagrams::kYes); });
    if (!part) put_off.push_back(parts.size());
    parts.push_back(part.value_or(Diagrams::kNo));
  }
  const auto join_parts = [&] {
    // From the last variable up, each step rebuilds few nodes. But with errors, the order counts.
    std::multimap<size_t, size_t, std::greater<>> order;
    for (size_t at = 0; at < parts.size(); ++at)
      order.emplace(has_failed_ ? 0 : diagrams_.top(parts[at]), at);
    Diagram any = Diagrams::kNo;
    for (const auto& entry : order) {
      any = blaming_if_tangled(*clauses[entry.second].expression,
                               [&] { return diagrams_.first_of(any, parts[entry.second]); });
    }
    return diagrams_.only_in(care, any);
  };
  Diagram any = join_parts();
  for (const size_t at : put_off) {
    any = blaming_if_tangled(*clauses[at].expression, [&] {
      const auto is_open = [](Diagram leaf) {
        return leaf == Diagrams::kYes ? Diagrams::kNo : Diagrams::kYes;
      };
      const Diagram left = diagrams_.only_in(care, diagrams_.map(any, is_open));
      const auto walked = clause_case_by_case(clauses[at], left);
      parts[at] = walked ? *walked : clause(clauses[at], left);
      return has_failed_ ? join_parts() : diagrams_.first_of(any, parts[at]);
    });
  }
  return any;
}

Diagram Translator::values(const Expression& expression, Diagram care) {
  return blaming_if_tangled(expression, [&] {
    set_care(care);
    return diagrams_.only_in(care, value(expression.root, {}));
  });
}

Diagram Translator::texts(const Expression& field, Diagram care) {
  return blaming_if_tangled(field, [&] {
    set_care(care);
    if (field.root.kind == Node::Kind::Parameter) return cells(field.root.slot, true);
    const Diagram all = values(field, care);
    return apply(all, all,
                 [](const Value& own, const Value&) { return Value::of_string(own.text()); });
  });
}

}  // namespace gpu_sharding
