#pragma once

#include "expr/table.h"

namespace gpu_sharding {

// A row is an object. Where `names` are given, it may also be an array in their order, or the one
// value; without them, the first row's keys are the names. Arrays within are tuples.

/// Reads an array of rows, or an object whose only array holds them.
Table parse_json_rows(std::string_view text, const Strings& names);

/// Reads JSON Lines, which has a row on each line.
Table parse_json_lines(std::string_view text, const Strings& names);

}  // namespace gpu_sharding
