#pragma once

#include "ctest/selection.h"
#include "journal/roster.h"

namespace gpu_sharding {

/// Returns the cases that the selection expects, each with its shard, and for the others the reason
/// why they do not run.
Roster roster_of(const Selection& selection, const Invocation& invocation);

}  // namespace gpu_sharding
