#pragma once

#include "job/job.h"
#include "os/process.h"

namespace gpu_sharding {

/// How one process of a case ended, and which of the job's patterns its output had.
struct ProcessEnd {
  os::Ending ending = os::Stopped{};
  bool pass_found = false;
  bool fail_found = false;
  bool xfail_found = false;
};

/// Returns a failure whose note gives this reason.
Outcome failure(const std::string& reason);

/// Says whether the verdict depends on what the job prints.
bool needs_output(const Job& job);

/// Searches one process's output for the job's patterns.
ProcessEnd examine(const Job& job, const os::Ending& ending, std::string_view output);

/// Says whether the process exited with the skip code, unless an `xfail` rule expects that code.
bool has_skipped(const Job& job, const ProcessEnd& result);

/// Returns what is wrong with one process, or nothing. Skipping is no fault, and neither is being
/// stopped by us.
std::optional<std::string> fault_in(const Job& job, const ProcessEnd& result);

/// Returns the outcome of a job, from how each rank ended.
Outcome judge_run(const Job& job, const std::vector<ProcessEnd>& results);

}  // namespace gpu_sharding
