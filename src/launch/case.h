#pragma once

#include "job/job.h"

namespace gpu_sharding {

/// Runs a job of one case, in all its ranks, and passes on their output as it comes.
Outcome run_case(const Job& job, const Sink& print);

}  // namespace gpu_sharding
