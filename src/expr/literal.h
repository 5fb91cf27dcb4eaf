#pragma once

#include "expr/value.h"

namespace gpu_sharding {

/// How deep expressions and tuples may nest. The limit keeps the recursion over them within the
/// stack.
constexpr size_t kDeepestNesting = 200;

/// Reads a parameter's value as typed: an integer, a float, `true`, `false`, `none` or a tuple.
/// Anything else is a string.
Cell parse_cell(std::string_view typed);

/// The integers from `first` to `last`, both included.
struct Range {
  int64_t first;
  int64_t last;
};

/// Reads a range such as `1..8`. Returns nothing if the text has another form, and throws if the
/// range is empty.
std::optional<Range> parse_range(std::string_view typed);

/// Returns the value of `true`, `false` or `none`, also in Python's spelling, and nothing for any
/// other word.
std::optional<Value> named_literal(std::string_view word);

}  // namespace gpu_sharding
