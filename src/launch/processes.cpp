#include "launch/processes.h"

#include <numeric>

#include "launch/mpi.h"
#include "launch/ranks.h"

namespace gpu_sharding {

JudgedRun run_processes(const Job& job, const Sink& print) {
  if (job.mpiexec) return run_with_mpi(job, print);
  std::vector<size_t> ranks(job.ranks.value_or(1));
  std::iota(ranks.begin(), ranks.end(), 0);
  const std::vector<ProcessEnd> ends = run_ranks(job, ranks, print);
  return {judge_run(job, ends), ends};
}

}  // namespace gpu_sharding
