#include "launch/foreground.h"

#include "harness/registry.h"
#include "job/attempt.h"
#include "launch/case.h"
#include "launch/case_folder.h"
#include "launch/ranks.h"
#include "launch/visibility.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/inspection.h"
#include "os/port.h"
#include "os/spawn.h"

namespace gpu_sharding {
namespace {

/// The names cover `cuda-gdb`, `rocgdb`, `gdbserver` and `lldb-server`. Another tracer, such as
/// `strace`, should see the launcher do what it always does.
bool is_debugged() {
  const auto tracer = os::tracer_id();
  const std::string name = tracer ? os::program_name_of(*tracer) : "";
  return contains(name, "gdb") || contains(name, "lldb");
}

Outcome run_in_folder(Job job, const std::string& folder, const Sink& print) {
  std::optional<os::PortLease> lease;
  if (job.ranks) job.port = lease.emplace().port();
  begin_attempt(job, folder);
  return run_case(job, print);
}

}  // namespace

bool is_one_process(const Job& job) {
  return job.ranks.value_or(1) == 1 && !job.mpiexec;
}

void become_case(Job job) {
  if (const auto reason = why_variant_cannot_run(job)) throw Error(*reason);
  if (job.devices) job.visibility = visibility_for(*job.devices);
  if (job.ranks) job.port = os::PortLease().port();
  begin_attempt(job, FolderMaker(job).make(job.name));
  os::Command command = command_of_rank(job, 0);
  if (job.harness) {
    const Batch cases =
        job.batch_file ? batch_from_text(os::read_file(*job.batch_file)) : Batch{member_of(job)};
    const Strings choice = harness_named(*job.harness).arguments_for(cases);
    command.arguments.insert(command.arguments.end(), choice.begin(), choice.end());
  }
  os::become(command);
}

void become_case_if_debugged(const Job& job, const Sink& tell) {
  if ((job.recording && os::variable(job.recording->journal_variable)) || !is_debugged()) return;
  if (job.list_file) tell("GpuSharding: under a debugger, only this test's first case runs\n");
  if (is_one_process(job)) become_case(job);
  tell(
      cat("GpuSharding: the ranks are processes of their own, so this debugger does not stop in "
          "them. To give each a debugger:\n  ",
          shell_line({os::own_executable(), "run", job.name}), " -- xterm -e gdb --args\n"));
}

Verdict run_in_foreground(Job job, const Sink& print) {
  job.inherits_output = !job.ranks && !job.harness && !needs_output(job);
  const std::string folder = FolderMaker(job).make(job.name);
  const Outcome outcome = run_in_folder(std::move(job), folder, print);
  print(cat(outcome.note.empty() ? "PASSED" : outcome.note, "\n"));
  if (outcome.verdict == Verdict::Failed && !os::entries_by_age(folder).empty()) {
    print(cat("Its files are kept in ", printable(folder), "\n"));
  } else {
    os::remove_folder(folder);
  }
  return outcome.verdict;
}

Outcome run_unseen(Job job) {
  const std::string folder = FolderMaker(job).make(job.name);
  Outcome outcome = run_in_folder(std::move(job), folder, [](std::string_view) {});
  os::remove_folder(folder);
  return outcome;
}

}  // namespace gpu_sharding
