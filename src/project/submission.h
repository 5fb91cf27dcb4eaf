#pragma once

#include "project/settings.h"
#include "slurm/array.h"

namespace gpu_sharding {

/// A run whose shards are the tasks of a Slurm job array. Submitting makes no plan, because the
/// machine that submits has different devices from the nodes, or none.
class Submission {
 public:
  /// What `gpu-sharding submit` was given, as it was typed.
  struct Request {
    std::string shard_count;
    std::optional<std::string> shards_again;  ///< Such as `1,4-6`.
    std::optional<std::string> run;
    std::optional<std::string> test_dir;
    Overrides overrides;
    std::string ctest_arguments;
    Strings sbatch_arguments;
  };

  /// Throws if the request makes no sense.
  explicit Submission(Request request);

  /// Submits the array and waits until every task has ended. `tell` takes the progress. If this
  /// process is interrupted, the array is cancelled.
  JobArray run_array(const Sink& tell) const;

  uint32_t shard_count() const { return shard_count_; }
  const std::string& run() const { return run_; }
  const std::string& results() const { return results_; }

 private:
  std::string script() const;
  std::string progress_line(const JobArray& array) const;

  Request request_;
  uint32_t shard_count_;
  std::vector<uint32_t> tasks_;  ///< They are the shards, counted from 1.
  std::string test_dir_;
  std::string results_;
  std::string run_;
};

/// Returns `NAME=value` for each setting in this process's environment.
Strings inherited_settings();

}  // namespace gpu_sharding
