#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// Reads the latest run at `path` other than `current`. It has no journals if the path is a folder
/// without results. Throws if the path is missing, or has no such run.
Run read_baseline(const std::string& path, const Run& current);

/// Marks each case of the lane as new, old or fixed, and notes what limits the comparison. Returns
/// the baseline's lane of the same name, or null.
///
/// An old failure can be excused, so a failure is old only if the baseline proves it: the case
/// failed there on the same kind of device, under the same wrapper, and where others passed.
const Lane* compare_with_baseline(Lane& lane, const Merged& baseline);

}  // namespace gpu_sharding
