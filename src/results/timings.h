#pragma once

#include "results/merged.h"
#include "settings/timings.h"

namespace gpu_sharding {

/// Sets each case's timing to the median of its attempts, to three digits. An attempt that failed
/// or skipped itself says little about the next run, so it does not count.
void update_timings(NamedTimings& timings, const Merged& merged);

}  // namespace gpu_sharding
