#include "expr/literal.h"

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {
namespace {

Value parse_scalar(std::string_view typed) {
  if (const auto integer = parse_integer(typed)) return Value::of_integer(*integer);
  // Digits beyond 64 bits stay a string: a float would lose some of them.
  if (typed.find_first_of(".eE") != std::string_view::npos) {
    if (const auto real = parse_float(typed)) return Value::of_float(*real);
  }
  return named_literal(typed).value_or(Value::of_string(std::string(typed)));
}

std::optional<Cell> take_tuple(std::string_view& rest, size_t depth);

std::optional<Cell> take_item(std::string_view& rest, size_t depth) {
  if (starts_with(rest, "(")) {
    auto nested = take_tuple(rest, depth + 1);
    if (nested) nested->text = cat("(", nested->text, ")");
    return nested;
  }
  const std::string_view untrimmed = rest.substr(0, rest.find_first_of("(),"));
  rest.remove_prefix(untrimmed.size());
  const std::string_view typed = trim(untrimmed);
  if (typed.empty()) return std::nullopt;
  if (typed.size() > 1 && has(std::string_view("'\""), typed[0]) && typed.back() == typed[0]) {
    const std::string unquoted(typed.substr(1, typed.size() - 2));
    return Cell{Value::of_string(unquoted), unquoted};
  }
  return Cell{parse_scalar(typed), std::string(typed)};
}

/// Reads a tuple from the start of `rest`, or returns nothing. As in Python, a tuple needs a comma,
/// so `(1)` is not one.
std::optional<Cell> take_tuple(std::string_view& rest, size_t depth) {
  if (depth > kDeepestNesting) {
    throw Error(cat("a tuple is nested more than ", kDeepestNesting, " deep"));
  }
  const auto take = [&](std::string_view token) {
    if (!strip_prefix(rest = trim(rest), token)) return false;
    rest = trim(rest);
    return true;
  };
  take("(");
  Value::Items items;
  Strings texts;
  do {
    auto item = take_item(rest, depth);
    if (!item) return std::nullopt;
    items.push_back(std::move(item->value));
    texts.push_back(std::move(item->text));
    if (!take(",") && (items.size() == 1 || !starts_with(rest, ")"))) return std::nullopt;
  } while (!take(")"));
  return Cell{Value::of_tuple(std::move(items)), join(texts, ",")};
}

}  // namespace

Cell parse_cell(std::string_view typed) {
  if (starts_with(typed, "(") && ends_with(typed, ")")) {
    std::string_view rest = typed;
    auto tuple = take_tuple(rest, 1);
    if (tuple && rest.empty()) return std::move(*tuple);
  }
  return {parse_scalar(typed), std::string(typed)};
}

std::optional<Range> parse_range(std::string_view typed) {
  const size_t dots = typed.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const auto first = parse_integer(typed.substr(0, dots));
  const auto last = parse_integer(typed.substr(dots + 2));
  if (!first || !last) return std::nullopt;
  if (*first > *last) {
    throw Error(cat("the range ", typed, " is empty"),
                cat("did you mean '", *last, "..", *first, "'?"));
  }
  return Range{*first, *last};
}

std::optional<Value> named_literal(std::string_view word) {
  if (word == "true" || word == "True") return Value::of_bool(true);
  if (word == "false" || word == "False") return Value::of_bool(false);
  if (word == "none" || word == "None") return Value();
  return std::nullopt;
}

}  // namespace gpu_sharding
