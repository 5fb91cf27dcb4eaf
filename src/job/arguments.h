#pragma once

#include "job/job.h"

// A job travels on the launcher's command line, so that the launcher reads no plan and runs that
// share a build tree share no file. The line has options, `--`, and the command of the last
// process. The commands of earlier ranks are options too, each ended by `--next-rank`.
namespace gpu_sharding {

Strings job_to_arguments(const Job& job);
Job job_from_arguments(const Strings& arguments);

/// Returns only the options by which the job is judged.
Strings verdict_arguments(const Job& job);

}  // namespace gpu_sharding
