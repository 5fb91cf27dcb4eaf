#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// Runs one case of a test framework in several ranks. Exit codes are not enough: rank 0's report
/// must say that the case passed, and no other rank may say otherwise. Those need no report,
/// because many programs keep them from writing one.
Outcome run_harness_ranks(const Job& job, const Harness& harness, const Batch& batch,
                          const Sink& print);

}  // namespace gpu_sharding
