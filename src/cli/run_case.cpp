#include "cli/errors.h"
#include "cli/planning_flags.h"
#include "launch/foreground.h"
#include "launch/free_devices.h"
#include "os/guard.h"
#include "project/single_case.h"

namespace gpu_sharding {
namespace {

int run_named_case(const FlagValues& values) {
  const Strings& command = values.all("command");
  const TreeLocation location = locate_tree(values.find("--test-dir"));
  PlannedTree tree(location,
                   settings_for_named_case(location.manifest, overrides_from(values), command));
  const FoundCase found = find_named_case(tree, values.text("case"), os::print_error);
  Job job = job_of_case(tree, {*found.part->set, tree.plan().machine, found.number});
  const DeviceChoice choice = give_free_devices(job);
  if (!choice.shared.empty()) {
    os::print_error(cat("GpuSharding: too few suitable GPUs are free, so the case shares GPU ",
                        join(choice.shared, ", "), "\n"));
  }
  if (!command.empty()) {
    job.timeout.reset();
    if (is_one_process(job)) become_case(job);
  }
  os::run_guarded([&] {
    return showing_errors([&] { return exit_code_for(run_in_foreground(job, os::print)); });
  });
}

}  // namespace

Verb run_case_verb() {
  std::vector<Flag> flags = planning_flags({"--json"});
  flags.push_back(
      {"case", "NAME", "The case's name, as ctest and 'list' show it", Flag::Occurs::Once});
  flags.push_back({"command", "WORD...",
                   "After --, a command to put before the case's own, such as: cuda-gdb --args",
                   Flag::Occurs::Repeatedly});
  return {"run", "Run one case on a free device, in the foreground", flags, run_named_case};
}

}  // namespace gpu_sharding
