#include "launch/case.h"

#include "harness/registry.h"
#include "launch/batch.h"
#include "launch/harness_ranks.h"
#include "launch/processes.h"
#include "launch/verdict.h"
#include "os/files.h"

namespace gpu_sharding {

std::optional<std::string> why_variant_cannot_run(const Job& job) {
  if (!job.variant) return std::nullopt;
  const auto& [target, file, is_stale] = *job.variant;
  const bool is_built = os::is_file(file);
  if (is_built && !is_stale) return std::nullopt;
  if (file.empty()) {
    return cat("the variant ", target,
               " has no target, because it runs on none of the project's architectures. Add this "
               "device's to CMAKE_CUDA_ARCHITECTURES or CMAKE_HIP_ARCHITECTURES.");
  }
  return cat("its variant is ", is_built ? "stale: an earlier build left it" : "not built",
             ". Build it with: cmake --build <build folder> --target ", target);
}

Outcome run_case(const Job& job, const Sink& print) {
  if (const auto reason = why_variant_cannot_run(job)) return failure(*reason);
  if (!job.harness) return run_processes(job, print).outcome;
  const Harness& harness = harness_named(*job.harness);
  const Batch batch = {member_of(job)};
  if (job.ranks) return run_harness_ranks(job, harness, batch, print);
  Outcome outcome;
  run_batch(job, harness, batch,
            {print, [&](const BatchMember&, Outcome own) { outcome = std::move(own); }});
  return outcome;
}

}  // namespace gpu_sharding
