#include "expr/value.h"

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {
namespace {

constexpr auto kTupleIndex = static_cast<size_t>(Value::Kind::Tuple);
constexpr auto kSetIndex = static_cast<size_t>(Value::Kind::Set);

std::string joined_sources(const Value::Items& items) {
  Strings parts;
  for (const Value& item : items) parts.push_back(item.source());
  return join(parts, ",");
}

}  // namespace

Value Value::of_string(std::string value) {
  return Value(std::make_shared<const std::string>(std::move(value)));
}

Value Value::of_tuple(Items items) {
  return Value(Data(std::in_place_index<kTupleIndex>, std::make_shared<Items>(std::move(items))));
}

Value Value::of_set(const Items& items) {
  auto distinct = std::make_shared<Items>();
  for (const Value& item : items) {
    if (!has(*distinct, item)) distinct->push_back(item);
  }
  return Value(Data(std::in_place_index<kSetIndex>, std::move(distinct)));
}

void Value::refuse(std::string_view wanted) const {
  throw Error(cat("expected ", wanted, ", got ", source()));
}

int64_t Value::whole() const {
  if (const auto* integer = std::get_if<int64_t>(&data_)) return *integer;
  if (const auto* flag = std::get_if<bool>(&data_)) return *flag ? 1 : 0;
  refuse("an integer");
}

double Value::number() const {
  if (const auto* real = std::get_if<double>(&data_)) return *real;
  if (!is_whole()) refuse("a number");
  return static_cast<double>(whole());
}

const std::string& Value::string() const {
  if (!is_string()) refuse("a string");
  return *std::get<std::shared_ptr<const std::string>>(data_);
}

const Value::Items& Value::items() const {
  if (!has_items()) refuse("a tuple");
  return kind() == Kind::Tuple ? *std::get<kTupleIndex>(data_) : *std::get<kSetIndex>(data_);
}

bool Value::truthy() const {
  if (is_number()) return number() != 0;
  if (is_string()) return !string().empty();
  return has_items() && !items().empty();
}

std::string Value::source() const {
  switch (kind()) {
    case Kind::None: return "none";
    case Kind::Bool: return truthy() ? "true" : "false";
    case Kind::Integer: return cat(whole());
    case Kind::Float: return format_float(number());
    case Kind::String: return quote(replace_all(replace_all(string(), "\\", "\\\\"), "'", "\\'"));
    case Kind::Tuple: return cat("(", joined_sources(items()), items().size() == 1 ? ",)" : ")");
    case Kind::Set: return cat("{", joined_sources(items()), "}");
  }
  return {};
}

std::string Value::text() const {
  if (is_string()) return string();
  if (!has_items()) return source();
  Strings parts;
  for (const Value& item : items()) {
    parts.push_back(item.has_items() ? cat("(", item.text(), ")") : item.text());
  }
  return join(parts, ",");
}

bool Value::operator==(const Value& other) const {
  if (is_number() && other.is_number()) return compare_numbers(*this, other) == 0;
  if (kind() != other.kind()) return false;
  if (is_string()) return string() == other.string();
  if (kind() == Kind::Tuple) return items() == other.items();
  return kind() == Kind::None || std::is_permutation(items().begin(), items().end(),
                                                     other.items().begin(), other.items().end());
}

int compare_numbers(const Value& left, const Value& right) {
  const auto order = [](auto a, auto b) { return a < b ? -1 : static_cast<int>(a > b); };
  if (left.is_whole() && right.is_whole()) return order(left.whole(), right.whole());
  const auto widen = [](const Value& value) -> long double {
    return value.is_whole() ? static_cast<long double>(value.whole()) : value.number();
  };
  return order(widen(left), widen(right));
}

}  // namespace gpu_sharding
