#pragma once

#include <vector>

namespace gpu_sharding::os {

/// Makes this process the parent of any descendant whose own parent dies from now on. No descendant
/// can then escape `stop_descendants`, even by starting a session of its own.
void adopt_orphans();

std::vector<int> descendants();

/// Asks every descendant to end, and kills those that do not. Gives up on one that is stuck in the
/// kernel, as in a hung driver.
void stop_descendants();

}  // namespace gpu_sharding::os
