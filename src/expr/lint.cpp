#include "expr/lint.h"

#include <set>

#include "base/suggest.h"

namespace gpu_sharding {
namespace {

std::string nearest_value_hint(const Parameter& parameter, const std::string& typed) {
  constexpr size_t kMostSearched = 1000;
  Strings values;
  for (size_t row = 0; row < std::min(parameter.cells.size(), kMostSearched); ++row) {
    const std::string source = parameter.cells[row].value.source();
    if (!has(values, source)) values.push_back(source);
  }
  return replace_all(suggest(typed, values, parameter.name + " has"), "''", "'");
}

}  // namespace

void Linter::warn(Span span, std::string message, std::string hint) {
  if (++found_ <= kMostWarnings) {
    warnings_.push_back(expression_.error(span, std::move(message), std::move(hint)));
  } else if (found_ == kMostWarnings + 1) {
    warnings_.emplace_back(expression_.place,
                           "this expression has more warnings, which are not shown");
  }
}

bool Linter::ever_has(size_t parameter, const Value& value) {
  // A tuple indexes its items, which pays only if it is searched often.
  constexpr size_t kMostPlainSearches = 64;
  const std::vector<Cell>& cells = parameters_[parameter].cells;
  if (++searches_ <= kMostPlainSearches) {
    return has_any(cells, [&](const Cell& cell) { return cell.value == value; });
  }
  Value& all = values_[parameter];
  if (!all.has_items()) {
    Value::Items items;
    for (const Cell& cell : cells) items.push_back(cell.value);
    all = Value::of_tuple(std::move(items));
  }
  return all.has_item(value);
}

void Linter::check_pair(const Node& name, const Node& literal) {
  if (literal.kind != Node::Kind::Literal || found_ > kMostWarnings) return;
  if (name.kind == Node::Kind::Builtin && name.name == "device.arch" && literal.value.is_number())
    warn(literal.span, "device.arch is a string, never a number", "did you mean device.cc?");
  if (name.kind != Node::Kind::Parameter) return;
  const Parameter& parameter = parameters_[name.slot];
  const bool is_listed = !parameter.cells.empty();
  if (is_listed && !ever_has(name.slot, literal.value)) {
    const std::string typed = literal.value.source();
    warn(literal.span, cat(parameter.name, " is never ", typed),
         nearest_value_hint(parameter, typed));
  } else if (!is_listed && name.name == "value_param" && literal.value.is_number()) {
    warn(literal.span, "value_param is a string, never a number",
         cat("did you mean ", quote(literal.value.text()), "?"));
  }
}

void Linter::check_item(const Node& literal, const Node& name) {
  if (literal.kind != Node::Kind::Literal || name.kind != Node::Kind::Parameter ||
      !literal.value.is_string() || found_ > kMostWarnings)
    return;
  const Parameter& parameter = parameters_[name.slot];
  std::set<std::string> items;
  for (const Cell& cell : parameter.cells) {
    if (!cell.value.has_items() || cell.value.has_item(literal.value)) return;
    for (const Value& item : cell.value.items()) items.insert(item.text());
  }
  if (items.empty()) return;
  warn(literal.span, cat(parameter.name, " never has ", literal.value.source()),
       suggest(literal.value.string(), {items.begin(), items.end()}, "its items are"));
}

void Linter::check_comparison(const Node& comparison) {
  for (size_t i = 0; i < comparison.operators.size(); ++i) {
    const Node& left = comparison.children[i];
    const Node& right = comparison.children[i + 1];
    const Operator op = comparison.operators[i];
    if (op == Operator::In || op == Operator::NotIn) {
      check_item(left, right);
      if (!right.value.has_items()) continue;
      for (const Node& item : right.children) check_pair(left, item);
    } else if (op == Operator::Equal || op == Operator::NotEqual || op == Operator::Is ||
               op == Operator::IsNot) {
      check_pair(left, right);
      check_pair(right, left);
    }
  }
}

void Linter::check_condition(const Node& condition) {
  if (condition.kind == Node::Kind::Or || condition.kind == Node::Kind::And ||
      (condition.kind == Node::Kind::Unary && condition.operators[0] == Operator::Not)) {
    for (const Node& operand : condition.children) check_condition(operand);
  } else if (condition.kind == Node::Kind::Literal && condition.value.is_string() &&
             condition.value.truthy()) {
    warn(condition.span, "a string is always true", "did you mean: x in ('a', 'b')?");
  } else if (condition.kind == Node::Kind::Parameter) {
    for (const Cell& cell : parameters_[condition.slot].cells) {
      if (!cell.value.is_string() || !has(Strings{"OFF", "NO", "FALSE"}, upper(cell.text)))
        continue;
      warn(condition.span, cat("the string ", quote(cell.text), " counts as true"),
           "compare it with ==, or use the values true and false");
      return;
    }
  }
}

}  // namespace gpu_sharding
