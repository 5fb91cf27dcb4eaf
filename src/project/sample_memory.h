#pragma once

#include "plan/memory.h"

namespace gpu_sharding {

/// Returns a memory that keeps its results as files in a tree's `gpu-sharding` folder. A file that
/// is damaged, that another build of this program wrote, or that cannot be written only costs time.
Memory memory_in(const std::string& folder);

}  // namespace gpu_sharding
