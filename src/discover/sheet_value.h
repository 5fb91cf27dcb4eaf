#pragma once

#include "expr/value.h"

namespace gpu_sharding {

/// Reads a value as a spreadsheet writes it. Where commas do not separate the fields, a comma in a
/// number is its decimal mark. Throws for a number that could be read in two ways, and for an error
/// cell.
Cell sheet_value(const std::string& field, char separator);

}  // namespace gpu_sharding
