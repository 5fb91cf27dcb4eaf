#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Throws for a `gpu_sharding_set` call whose `WHEN` is known to hold for no case of its matrices.
/// The plan must be of the whole tree.
void refuse_idle_changes(const Plan& plan);

}  // namespace gpu_sharding
