#pragma once

#include "job/job.h"

namespace gpu_sharding {

/// Runs the job on its devices, passing on its output as it comes and then the reason for the
/// verdict.
Verdict launch(Job job, const Sink& print);

}  // namespace gpu_sharding
