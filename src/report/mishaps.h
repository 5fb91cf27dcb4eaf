#pragma once

#include "report/style.h"
#include "results/merged.h"

namespace gpu_sharding {

/// Returns a sentence such as `GPU 2 (Tesla T4) of node7, after gemm/m=64: cuInit returned 999`.
std::string describe_retirement(const Retirement& retirement, const JournalHeader& start);

/// Returns that sentence for each device that the lane has retired.
Strings retirements_of(const Lane& lane);

/// Returns the lines on what a lane has got over: its retired devices, and its flaky cases with the
/// ends of their first failures' output.
std::string mishaps_text(const Lane& lane, Style style);

}  // namespace gpu_sharding
