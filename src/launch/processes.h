#pragma once

#include "launch/verdict.h"

namespace gpu_sharding {

/// Runs the job's one process, its ranks or its `mpiexec`, and judges by endings and output alone.
JudgedRun run_processes(const Job& job, const Sink& print);

}  // namespace gpu_sharding
