#include "launch/processes.h"

#include <numeric>

#include "launch/mpi.h"
#include "launch/ranks.h"

namespace gpu_sharding {

Outcome run_processes(const Job& job, const Sink& print) {
  if (job.mpiexec) return run_with_mpi(job, print);
  std::vector<size_t> ranks(job.ranks.value_or(1));
  std::iota(ranks.begin(), ranks.end(), 0);
  return judge_run(job, run_ranks(job, ranks, print));
}

}  // namespace gpu_sharding
