#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// Returns every reason why the run does not pass. Its cases must have their verdicts.
std::vector<FailedCheck> check_run(const Merged& merged);

}  // namespace gpu_sharding
