#pragma once

#include "results/merged.h"
#include "settings/timings.h"

namespace gpu_sharding {

/// Brings the timings of each kind of machine in the run up to date, and returns notes on the
/// times that it did not take as they were.
///
/// A case's time is the median of its attempts, in the fastest of that kind's builds. An attempt
/// that failed, skipped itself or ran under a wrapper says little about the next run, and does not
/// count. A timing stays as it is while the new time is near it.
Strings update_timings(TimingsByKind& timings, const Merged& merged);

}  // namespace gpu_sharding
