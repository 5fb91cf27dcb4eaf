#pragma once

#include "base/error.h"

namespace gpu_sharding {

/// What the tool answers to the CMake module.
struct Reply {
  std::string code;  ///< The module evaluates it.
  std::vector<Error> warnings = {};
};

}  // namespace gpu_sharding
