#pragma once

#include "job/batch.h"

namespace gpu_sharding {

/// Returns a value for `--gtest_filter` that matches the batch's cases. GoogleTest copies its
/// filter for every case that it runs, so a whole suite is one pattern.
std::string gtest_filter(const Batch& batch);

}  // namespace gpu_sharding
