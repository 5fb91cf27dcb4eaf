#include "harness/lister.h"

#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {

std::string run_lister(const Lister& lister, double timeout) {
  Strings command = lister.process.command;
  if (starts_with(command[0], "/") && !os::is_file(command[0]))
    throw NotBuilt(cat(command[0], " does not exist"), "build it first");
  command.insert(command.begin(), lister.emulator.begin(), lister.emulator.end());
  const os::TemporaryFolder folder;
  const std::string errors = folder.path() + "/errors";
  os::Captured run =
      os::run_and_capture({command, lister.process.environment, lister.directory, errors}, timeout);
  if (os::exited_with(run.ending, 0)) return std::move(run.output);

  constexpr size_t kMostShown = 4000;
  const std::string said = run.output + os::read_file_if_readable(errors).value_or("");
  throw Error(
      cat("'", shell_line(command), "' ", os::describe(run.ending), said.empty() ? "" : ":\n",
          trim(said.substr(said.size() - std::min(said.size(), kMostShown)))),
      std::holds_alternative<os::TimedOut>(run.ending) ? "GPU_SHARDING_LIST_TIMEOUT gives it longer"
                                                       : "");
}

}  // namespace gpu_sharding
