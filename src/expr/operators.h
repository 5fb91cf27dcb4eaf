#pragma once

#include "expr/value.h"

// Python's operators over 64-bit integers. Each function throws an `Error` without a place for
// operands of the wrong kind, an overflow or a division by zero.
namespace gpu_sharding {

// clang-format off
enum class Operator {
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, In, NotIn, Is, IsNot,
  BitOr, BitXor, BitAnd, ShiftLeft, ShiftRight,
  Add, Subtract, Multiply, Divide, FloorDivide, Modulo, Power,
  Not, Negate, Identity, Invert,
};
// clang-format on

struct BinaryOperator {
  std::string_view spelling;
  Operator meaning;
  int precedence;  ///< A higher one binds more tightly.
};

constexpr int kComparisonPrecedence = 0;

/// Returns null if no binary operator is spelt so. `**` is not among them: it groups from the
/// right, so the parser handles it separately.
const BinaryOperator* find_binary_operator(std::string_view spelling);

Value apply_unary(Operator op, const Value& operand);
Value apply_arithmetic(Operator op, const Value& left, const Value& right);
bool apply_comparison(Operator op, const Value& left, const Value& right);

Value apply_index(const Value& sequence, const Value& index);
/// Returns Python's `sequence[begin:end]`. Either bound may be `none`.
Value apply_slice(const Value& sequence, const Value& begin, const Value& end);

/// Returns the items of a tuple or set, or the characters of a string.
Value::Items elements_of(const Value& value);

}  // namespace gpu_sharding
