#pragma once

#include "expr/table.h"

namespace gpu_sharding {

/// Reads a table as spreadsheets save it: separated by commas, semicolons, tabs or bars, with any
/// line ends, quotes, empty rows and columns, comments, and a title above the header. Throws,
/// naming the row, for what could mean two things.
Table parse_csv(std::string_view text);

}  // namespace gpu_sharding
