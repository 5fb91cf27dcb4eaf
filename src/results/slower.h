#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// Marks the lane's slower cases and objects to them. It notes what it could not compare. `before`
/// is the baseline's lane, or null.
void check_speed(Lane& lane, const Lane* before, double factor);

}  // namespace gpu_sharding
