#pragma once

#include "ctest/selection.h"

namespace gpu_sharding {

/// Returns the guards that a selection needs, from its counts. They carry level and shard labels,
/// so that `ctest -L` cannot miss them. Throws if other filters would hide that the cases which
/// they ask for have no device, or could not be listed.
std::vector<Guard> guards_for(const Selection& selection, const Invocation& invocation);

/// Returns the messages of the guards that this CTest will run and that will fail.
Strings alarms_among(const std::vector<Guard>& guards, const Invocation& invocation);

}  // namespace gpu_sharding
