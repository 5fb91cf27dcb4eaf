#include "harness/lister.h"

#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Runs a command that lists something, and collects its output. If that and its error file come to
/// more than 256 MiB, this stops it and throws.
os::Captured capture_listing(const os::Command& command, double timeout) {
  constexpr uint64_t kMostMebibytes = 256;
  std::string output;
  const auto check_size = [&](size_t coming) {
    if (output.size() + coming + os::file_size(command.error_file) <= kMostMebibytes << 20U) return;
    throw Error(cat("'", shell_line(command.arguments), "' printed more than the limit of ",
                    kMostMebibytes, " MiB"),
                "it must list its cases and exit");
  };
  os::Supervision supervision{timeout, [&](size_t, std::string_view piece) {
                                check_size(piece.size());
                                output += piece;
                              }};
  supervision.watch = [&] { check_size(0); };
  const os::Ending ending = os::run_one(command, supervision);
  return {ending, std::move(output)};
}

}  // namespace

std::string run_lister(const Lister& lister, double timeout,
                       const std::function<bool(std::string_view)>& is_whole) {
  Strings command = lister.process.command;
  if (starts_with(command[0], "/") && !os::is_file(command[0]))
    throw NotBuilt(cat(command[0], " does not exist"), "build it first");
  command.insert(command.begin(), lister.emulator.begin(), lister.emulator.end());
  const os::TemporaryFolder folder;
  const std::string errors = folder.path() + "/errors";
  os::Captured run =
      capture_listing({command, lister.process.environment, lister.directory, errors}, timeout);
  const bool has_exited = std::holds_alternative<os::Exited>(run.ending);
  if (os::exited_with(run.ending, 0) || (has_exited && is_whole && is_whole(run.output)))
    return std::move(run.output);

  constexpr size_t kMostShown = 4000;
  const std::string said = run.output + os::read_file_if_readable(errors).value_or("");
  throw Error(
      cat("'", shell_line(command), "' ", os::describe(run.ending), said.empty() ? "" : ":\n",
          trim(said.substr(said.size() - std::min(said.size(), kMostShown)))),
      std::holds_alternative<os::TimedOut>(run.ending) ? "GPU_SHARDING_LIST_TIMEOUT gives it longer"
                                                       : "");
}

}  // namespace gpu_sharding
