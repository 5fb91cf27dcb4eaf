#pragma once

#include "expr/table.h"
#include "harness/lister.h"

// Each function throws if it fails or finds no row. Where names are given, they are the table's
// columns.
namespace gpu_sharding {

/// Reads CSV, TSV, JSON or JSON Lines, as the file's name says.
Table read_table_file(const std::string& path, const Strings& names);

/// Runs a program that prints JSON Lines, for at most `timeout` seconds.
Table read_printed_rows(const Lister& lister, const Strings& names, double timeout);

}  // namespace gpu_sharding
