#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// Catch2 2.13 and 3. A case's id is a `Catch2Key`, and its group is its file with its tags.
const Harness& catch2_harness();

}  // namespace gpu_sharding
