#pragma once

#include "expr/value.h"

namespace gpu_sharding {

/// The rows of an axis that come from outside the CMake code.
struct Table {
  Strings names;
  std::vector<Cell> cells;  ///< They come row after row.

  size_t rows() const { return cells.size() / names.size(); }
};

}  // namespace gpu_sharding
