#pragma once

#include "plan/sample/levels.h"

namespace gpu_sharding {

/// Samples the levels for which the matrix has rules of its own, as `sample_levels` does.
ConstructedPicks sample_own_levels(MatrixPlan& part, const Plan& plan, const Memory& memory,
                                   const Construction& construction = {});

/// Gives each level its picks: from each matrix's own pool, or from the one that it shares with the
/// other members of a group. Throws the errors of all pools together. `is_sampled` says of each
/// matrix whether its own levels have their picks already.
void sample_pools(Plan& plan, const std::vector<bool>& is_sampled, const Memory& memory);

}  // namespace gpu_sharding
