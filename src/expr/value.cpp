#include "expr/value.h"

#include <cstring>
#include <map>

#include "base/error.h"
#include "base/hash.h"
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

/// Returns a hash that is the same for equal values, such as `1` and `1.0`, or `{1,2}` and `{2,1}`.
uint64_t hash_value(const Value& value) {
  if (value.is_string()) return hash_text(value.string());
  uint64_t hash = 0;
  if (value.is_number() && value.truthy()) {
    const double number = value.number();
    std::memcpy(&hash, &number, sizeof hash);
  } else if (value.has_items()) {
    const bool is_ordered = value.kind() == Value::Kind::Tuple;
    for (const Value& item : value.items())
      hash = (is_ordered ? scramble(hash) : hash) + hash_value(item);
  }
  return scramble(hash);
}

/// The positions of items, by their hashes.
using ItemIndex = std::multimap<uint64_t, size_t>;

/// Up to this weight, comparing with each item is quicker than making an index.
constexpr size_t kHeaviestUnindexed = 64;

bool is_indexed(const Value& item, uint64_t hash, const Value::Items& items,
                const ItemIndex& index) {
  const auto [first, last] = index.equal_range(hash);
  return std::any_of(first, last, [&](const auto& entry) { return items[entry.second] == item; });
}

}  // namespace

struct Value::Collection {
  explicit Collection(Items own) : items(std::move(own)) {
    for (const Value& item : items) {
      weight += item.weight();
      depth = std::max(depth, item.depth() + 1);
    }
  }

  Items items;
  size_t weight = 1;
  size_t depth = 1;
  mutable ItemIndex index;  ///< The first search of a large collection fills it.
};

Value Value::of_string(std::string value) {
  return Value(std::make_shared<const std::string>(std::move(value)));
}

Value Value::of_tuple(Items items) {
  return Value(
      Data(std::in_place_index<kTupleIndex>, std::make_shared<Collection>(std::move(items))));
}

Value Value::of_set(const Items& items) {
  Items distinct;
  ItemIndex index;
  for (const Value& item : items) {
    const uint64_t hash = hash_value(item);
    if (is_indexed(item, hash, distinct, index)) continue;
    index.emplace(hash, distinct.size());
    distinct.push_back(item);
  }
  return Value(
      Data(std::in_place_index<kSetIndex>, std::make_shared<Collection>(std::move(distinct))));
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

const Value::Collection& Value::collection() const {
  if (!has_items()) refuse("a tuple");
  return kind() == Kind::Tuple ? *std::get<kTupleIndex>(data_) : *std::get<kSetIndex>(data_);
}

const Value::Items& Value::items() const {
  return collection().items;
}

bool Value::has_item(const Value& item) const {
  const Collection& all = collection();
  if (all.weight <= kHeaviestUnindexed) return has(all.items, item);
  for (size_t at = all.index.size(); at < all.items.size(); ++at)
    all.index.emplace(hash_value(all.items[at]), at);
  return is_indexed(item, hash_value(item), all.items, all.index);
}

size_t Value::weight() const {
  if (has_items()) return collection().weight;
  return is_string() ? 1 + string().size() : 1;
}

size_t Value::depth() const {
  return has_items() ? collection().depth : 0;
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
  if (kind() == Kind::None) return true;
  return items().size() == other.items().size() &&
         has_only(items(), [&](const Value& item) { return other.has_item(item); });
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
