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

/// Whether the verdict depends on what the job prints.
bool needs_output(const Job& job);

ProcessEnd examine(const Job& job, const os::Ending& ending, std::string_view output);

bool has_skipped(const Job& job, const ProcessEnd& result);

/// What is wrong with one process, if anything. One that skipped or that we stopped has no fault
/// in that.
std::optional<std::string> fault_in(const Job& job, const ProcessEnd& result);

/// The verdict on a job, from the result of each rank.
Outcome judge_run(const Job& job, const std::vector<ProcessEnd>& results);

}  // namespace gpu_sharding
