#pragma once

#include "expr/value.h"

namespace gpu_sharding {

/// How deep expressions and tuples may nest.
constexpr size_t kDeepestNesting = 200;

/// Reads a parameter's value as typed: an integer, a float, `true`, `false`, `none` or a tuple.
/// Anything else is a string.
Cell parse_cell(std::string_view typed);

/// The integers from `first` to `last`, both included.
struct Range {
  int64_t first;
  int64_t last;
};

/// Reads `1..8`; nothing if the text has another form. Throws if the range is empty.
std::optional<Range> parse_range(std::string_view typed);

/// `true`, `false` and `none`, also in Python's spelling.
std::optional<Value> named_literal(std::string_view word);

}  // namespace gpu_sharding
