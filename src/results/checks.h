#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// Returns every reason why the lane does not pass. Its cases must have their verdicts. `damage`
/// is what it answers for beside that of its own journals.
std::vector<FailedCheck> check_lane(const Lane& lane, const Run& run, Strings damage,
                                    bool allows_old_failures);

}  // namespace gpu_sharding
