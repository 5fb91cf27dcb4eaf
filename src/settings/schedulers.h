#pragma once

#include "settings/sharding.h"

// What Slurm, CI services and Bazel say of the current job in their variables.
namespace gpu_sharding {

/// Gives a variable's value, or empty text.
using Variables = std::function<std::string(const std::string&)>;

/// What `SHARD=auto` stands for. Throws if no scheduler says, or if two disagree.
Sharding scheduled_shard(const Variables& variable);

struct ScheduledRun {
  std::string name;  ///< The same in all jobs of one pipeline or array.
  bool is_retry = false;
};
std::optional<ScheduledRun> scheduled_run(const Variables& variable);

}  // namespace gpu_sharding
