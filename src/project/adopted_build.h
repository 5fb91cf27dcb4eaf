#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Builds the targets that a level's adopted tests run, in this machine's shard. Configuring cannot
/// know those, so the level's target calls this, and it starts `cmake --build`. `folder` is the
/// tree's `gpu-sharding` folder. Throws if the build fails.
void build_adopted(const std::string& folder, const std::string& level, const std::string& cmake,
                   const std::string& configuration);

}  // namespace gpu_sharding
