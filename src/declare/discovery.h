#pragma once

#include "device/arch.h"
#include "expr/table.h"
#include "harness/harness.h"

namespace gpu_sharding {

/// The functions that fetch cases from outside the CMake code. They read files and run programs, so
/// the caller provides them. Each throws if it fails or finds no row. Where names are given, they
/// are the table's columns.
struct Discovery {
  std::function<Table(const std::string& path, const Strings& names)> read_file;
  // These two are empty while configuring, when nothing is built.
  std::function<Table(const Lister&, const Strings& names)> read_rows = {};
  std::function<Listing(const Harness&, const Lister&)> list_cases = {};
  /// Changes the lister so that it sees only this many devices, of a kind that one of the
  /// architectures matches if any is given.
  std::function<void(Lister&, size_t, const std::vector<Arch>&)> limit_devices = {};
};

}  // namespace gpu_sharding
