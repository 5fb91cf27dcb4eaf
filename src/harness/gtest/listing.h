#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// Reads the JSON that GoogleTest writes when it lists its cases. Throws if that is damaged.
Listing parse_gtest_listing(std::string_view text);

}  // namespace gpu_sharding
