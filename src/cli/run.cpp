#include "base/error.h"
#include "cli/verb.h"
#include "job/arguments.h"
#include "launch/launch.h"
#include "launch/mpi.h"
#include "os/descriptor.h"

namespace gpu_sharding {

int launch_verb(const Strings& arguments) {
  return exit_code_for(launch(job_from_arguments(arguments), os::print));
}

int rank_verb(const Strings& arguments) {
  if (arguments.size() != 1) throw Error("usage: gpu-sharding rank <folder>");
  return run_mpi_rank(arguments[0], os::print) ? 0 : 1;
}

int say_verb(const Strings& arguments) {
  const auto verdict = arguments.size() == 2 ? parse_verdict(arguments[0]) : std::nullopt;
  if (!verdict) throw Error("usage: gpu-sharding say passed|failed|skipped <message>");
  os::print(arguments[1] + "\n");
  return exit_code_for(*verdict);
}

}  // namespace gpu_sharding
