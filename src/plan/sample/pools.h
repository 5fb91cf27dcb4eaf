#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Gives each level its picks: from each matrix's own pool, or from the one that it shares with the
/// other members of a group. Throws the errors of all pools together.
void sample_pools(Plan& plan);

}  // namespace gpu_sharding
