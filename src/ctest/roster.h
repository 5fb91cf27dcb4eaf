#pragma once

#include "ctest/selection.h"
#include "journal/roster.h"

namespace gpu_sharding {

/// Returns a roster with `own`, the cases that this start will run.
///
/// So that `merge` can name the cases of a shard that never started, it also has those of the next
/// few shards. The first shard's roster has the reasons why cases do not run, if they are few.
/// `filtered` is the reason for a case that CTest has not selected.
Roster roster_of(const Selection& selection, const CaseNumbers& own, const std::string& filtered);

}  // namespace gpu_sharding
