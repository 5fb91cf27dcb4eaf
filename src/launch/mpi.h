#pragma once

#include "launch/verdict.h"

// mpiexec gives one exit code and mixes the output, which would lose a rank that prints an error
// and exits with 0. So it starts `gpu-sharding rank` for each rank, which runs the program, marks
// its output, and leaves its result in a file.
namespace gpu_sharding {

/// Runs all the job's ranks under mpiexec, and judges them together.
JudgedRun run_with_mpi(const Job& job, const Sink& print);

/// Runs one rank, as `gpu-sharding rank`. Returns false if mpiexec should stop the other ranks.
bool run_mpi_rank(const std::string& folder, const Sink& print);

}  // namespace gpu_sharding
