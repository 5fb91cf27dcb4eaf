#include "expr/operators.h"

#include <array>
#include <cmath>

#include "base/error.h"
#include "base/unicode.h"

namespace gpu_sharding {
namespace {

constexpr std::array<BinaryOperator, 21> kBinaryOperators = {{
    {"==", Operator::Equal, 0},      {"!=", Operator::NotEqual, 0},
    {"<", Operator::Less, 0},        {"<=", Operator::LessEqual, 0},
    {">", Operator::Greater, 0},     {">=", Operator::GreaterEqual, 0},
    {"in", Operator::In, 0},         {"not in", Operator::NotIn, 0},
    {"is", Operator::Is, 0},         {"is not", Operator::IsNot, 0},
    {"|", Operator::BitOr, 1},       {"^", Operator::BitXor, 2},
    {"&", Operator::BitAnd, 3},      {"<<", Operator::ShiftLeft, 4},
    {">>", Operator::ShiftRight, 4}, {"+", Operator::Add, 5},
    {"-", Operator::Subtract, 5},    {"*", Operator::Multiply, 6},
    {"/", Operator::Divide, 6},      {"//", Operator::FloorDivide, 6},
    {"%", Operator::Modulo, 6},
}};

[[noreturn]] void overflow() {
  throw Error("overflow: the result does not fit in 64 bits");
}

[[noreturn]] void division_by_zero() {
  throw Error("division by zero");
}

int64_t checked_product(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflow();
  return product;
}

/// Exponentiates by squaring. The last squaring is left out, because it could overflow needlessly.
int64_t integer_power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked_product(result, base);
    if (exponent > 1) base = checked_product(base, base);
  }
  return result;
}

/// Returns Python's `a // b` or `a % b`, which round down where C++ rounds towards zero. Dividing
/// the lowest integer by -1 would overflow, so -1 is handled first.
int64_t integer_division(Operator op, int64_t a, int64_t b) {
  if (b == 0) division_by_zero();
  if (b == -1) return op == Operator::Modulo ? 0 : checked_product(a, -1);
  const bool round_down = a % b != 0 && (a < 0) != (b < 0);
  if (op == Operator::Modulo) return a % b + (round_down ? b : 0);
  return a / b - (round_down ? 1 : 0);
}

int64_t integer_shift(Operator op, int64_t a, int64_t count) {
  if (count < 0) throw Error("negative shift count");
  if (op == Operator::ShiftRight) return a >> std::min<int64_t>(count, 63);
  for (; count > 0 && a != 0; --count) a = checked_product(a, 2);
  return a;
}

int64_t integer_arithmetic(Operator op, int64_t a, int64_t b) {
  int64_t result = 0;
  switch (op) {
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    case Operator::BitAnd: return a & b;
    case Operator::ShiftLeft:
    case Operator::ShiftRight: return integer_shift(op, a, b);
    case Operator::Add:
      if (__builtin_add_overflow(a, b, &result)) overflow();
      return result;
    case Operator::Subtract:
      if (__builtin_sub_overflow(a, b, &result)) overflow();
      return result;
    case Operator::Multiply: return checked_product(a, b);
    case Operator::Power: return integer_power(a, b);
    default: return integer_division(op, a, b);
  }
}

double float_arithmetic(Operator op, double a, double b) {
  if (op == Operator::Add) return a + b;
  if (op == Operator::Subtract) return a - b;
  if (op == Operator::Multiply) return a * b;
  if (op == Operator::Power) {
    if (a == 0 && b < 0) division_by_zero();
    return std::pow(a, b);
  }
  if (b == 0) division_by_zero();
  if (op == Operator::Divide) return a / b;
  const double remainder = std::fmod(a, b);
  const bool round_down = remainder != 0 && (remainder < 0) != (b < 0);
  if (op == Operator::Modulo) return remainder + (round_down ? b : 0);
  return std::round((a - remainder) / b) - (round_down ? 1 : 0);
}

Value concatenate(const Value& left, const Value& right) {
  if (left.is_string()) return Value::of_string(left.string() + right.string());
  Value::Items items = left.items();
  items.insert(items.end(), right.items().begin(), right.items().end());
  return Value::of_tuple(std::move(items));
}

int ordering(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) return compare_numbers(left, right);
  if (left.is_string() && right.is_string()) return left.string().compare(right.string());
  if (left.kind() != Value::Kind::Tuple || right.kind() != Value::Kind::Tuple) {
    throw Error(cat("cannot order ", left.source(), " and ", right.source()));
  }
  const Value::Items& a = left.items();
  const Value::Items& b = right.items();
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  if (in_a != a.end() && in_b != b.end()) return ordering(*in_a, *in_b);
  return static_cast<int>(in_a != a.end()) - static_cast<int>(in_b != b.end());
}

/// Returns `small <= large`, which for sets means "is a subset of".
bool at_most(const Value& small, const Value& large) {
  if (small.kind() != Value::Kind::Set || large.kind() != Value::Kind::Set) {
    return ordering(small, large) <= 0;
  }
  return has_only(small.items(), [&](const Value& item) { return large.has_item(item); });
}

bool is_in(const Value& item, const Value& container) {
  return container.is_string() ? contains(container.string(), item.string())
                               : container.has_item(item);
}

Value::Items sequence_of(const Value& value) {
  if (value.kind() == Value::Kind::Set) throw Error("a set cannot be indexed");
  return elements_of(value);
}

}  // namespace

const BinaryOperator* find_binary_operator(std::string_view spelling) {
  for (const BinaryOperator& candidate : kBinaryOperators) {
    if (candidate.spelling == spelling) return &candidate;
  }
  return nullptr;
}

Value apply_unary(Operator op, const Value& operand) {
  if (op == Operator::Not) return Value::of_bool(!operand.truthy());
  if (op == Operator::Invert) return Value::of_integer(~operand.whole());
  return apply_arithmetic(Operator::Multiply, operand,
                          Value::of_integer(op == Operator::Negate ? -1 : 1));
}

Value apply_arithmetic(Operator op, const Value& left, const Value& right) {
  if (op == Operator::Add && (left.is_string() || left.kind() == Value::Kind::Tuple)) {
    return concatenate(left, right);
  }
  const bool on_bits = op >= Operator::BitOr && op <= Operator::ShiftRight;
  const bool stays_whole = left.is_whole() && right.is_whole() && op != Operator::Divide &&
                           (op != Operator::Power || right.whole() >= 0);
  if (on_bits || stays_whole) {
    const int64_t a = left.whole();
    return Value::of_integer(integer_arithmetic(op, a, right.whole()));
  }
  const double a = left.number();
  const double result = float_arithmetic(op, a, right.number());
  if (std::isnan(result)) throw Error("the result is not a real number");
  if (std::isinf(result)) overflow();
  return Value::of_float(result);
}

bool apply_comparison(Operator op, const Value& left, const Value& right) {
  switch (op) {
    case Operator::Equal: return left == right;
    case Operator::NotEqual: return left != right;
    case Operator::Less: return at_most(left, right) && left != right;
    case Operator::LessEqual: return at_most(left, right);
    case Operator::Greater: return at_most(right, left) && left != right;
    case Operator::GreaterEqual: return at_most(right, left);
    case Operator::In: return is_in(left, right);
    case Operator::NotIn: return !is_in(left, right);
    case Operator::Is: return left.kind() == right.kind() && left == right;
    default: return !apply_comparison(Operator::Is, left, right);
  }
}

Value apply_index(const Value& sequence, const Value& index) {
  if (sequence.kind() != Value::Kind::Tuple) {
    return apply_index(Value::of_tuple(sequence_of(sequence)), index);
  }
  const auto size = static_cast<int64_t>(sequence.items().size());
  const int64_t at = index.whole();
  if (at < -size || at >= size) throw Error(cat(sequence.source(), " has no index ", at));
  return sequence.items()[static_cast<size_t>(at < 0 ? at + size : at)];
}

Value apply_slice(const Value& sequence, const Value& begin, const Value& end) {
  const Value::Items items = sequence_of(sequence);
  const auto size = static_cast<int64_t>(items.size());
  const auto bound = [&](const Value& given, int64_t otherwise) {
    const int64_t at = given.kind() == Value::Kind::None ? otherwise : given.whole();
    return std::clamp<int64_t>(at < 0 ? at + size : at, 0, size);
  };
  const int64_t first = bound(begin, 0);
  Value::Items part(items.begin() + first, items.begin() + std::max(first, bound(end, size)));
  if (!sequence.is_string()) return Value::of_tuple(std::move(part));
  std::string text;
  for (const Value& character : part) text += character.string();
  return Value::of_string(text);
}

Value::Items elements_of(const Value& value) {
  if (!value.is_string()) return value.items();
  Strings characters;
  for (const char byte : value.string()) {
    if (!continues_character(byte) || characters.empty()) characters.emplace_back();
    characters.back() += byte;
  }
  Value::Items items;
  for (const std::string& character : characters) items.push_back(Value::of_string(character));
  return items;
}

}  // namespace gpu_sharding
