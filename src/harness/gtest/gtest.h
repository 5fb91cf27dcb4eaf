#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// GoogleTest 1.8.1 or newer. A case's id is `Suite.Case`, and its group is its suite.
const Harness& gtest_harness();

}  // namespace gpu_sharding
