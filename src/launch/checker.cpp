#include "launch/checker.h"

#include "os/environment.h"
#include "os/inspection.h"
#include "os/spawn.h"
#include "os/valgrind.h"

namespace gpu_sharding {
namespace {

/// This variable takes Valgrind's command to the program that starts outside it.
constexpr const char* kValgrindVariable = "_GPU_SHARDING_VALGRIND";
constexpr std::string_view kValgrindLogFlag = "--log-file=";

/// Returns the checker that `command` is, if it has the log that CTest gives one.
std::optional<Checker> as_checker(Strings command) {
  for (size_t at = 1; at < command.size(); ++at) {
    const bool is_log =
        starts_with(command[at], kValgrindLogFlag) || command[at - 1] == "--log-file";
    if (is_log && contains(command[at], "/Testing/Temporary/MemoryChecker."))
      return Checker{std::move(command), at};
  }
  return std::nullopt;
}

/// Returns the checker, if `line` is one followed by `words`.
std::optional<Checker> checker_before(Strings line, const Strings& words) {
  if (line.size() <= words.size() || !std::equal(words.rbegin(), words.rend() - 1, line.rbegin()))
    return std::nullopt;
  line.resize(line.size() - words.size());
  return as_checker(std::move(line));
}

std::string log_of(const Checker& checker) {
  std::string_view path = checker.command[checker.log_word];
  strip_prefix(path, kValgrindLogFlag);
  return std::string(path);
}

std::optional<Checker> valgrind_that_was_left() {
  const auto line = os::variable(kValgrindVariable);
  if (!line || os::is_under_valgrind()) return std::nullopt;
  auto checker = as_checker(split_words(*line));
  if (checker) checker->environment = {kValgrindVariable};
  return checker;
}

/// Returns the changes that turn this process's environment into `entries`.
Strings changes_towards(const Strings& entries) {
  Strings changes;
  Strings current;
  for (const std::string& name : os::variable_names()) {
    current.push_back(cat(name, "=", os::variable(name).value_or("")));
    if (!has(entries, current.back())) changes.push_back(name);
  }
  for (const std::string& entry : entries) {
    if (!has(current, entry)) changes.push_back(entry);
  }
  return changes;
}

/// Compute Sanitizer follows children under `--target-processes all`, which has been its default
/// since 2024.1. Its help shows the default.
bool follows_children(const Checker& checker) {
  constexpr double kSecondsForHelp = 30;
  const std::string line = replace_all(join(checker.command, " "), "=", " ");
  if (contains(line, " --target-processes ")) return contains(line, " --target-processes all");
  // CTest puts `--log-file <log>` right after the program.
  Strings asking = checker.command;
  asking.resize(std::max<size_t>(checker.log_word - 1, 1));
  asking.emplace_back("--help");
  return contains(os::run_and_capture({asking, checker.environment}, kSecondsForHelp).output,
                  "--target-processes arg (=all)");
}

std::optional<Checker> checker_among_ancestors(const Strings& words) {
  // Compute Sanitizer starts its target through a helper. Only its variable justifies looking
  // beyond the parent, because every case pays for the look.
  const int generations = os::variable("NV_SANITIZER_INJECTION_PORT_BASE") ? 3 : 1;
  std::optional<int> ancestor = os::parent_process();
  for (int generation = 1; ancestor; ++generation) {
    if (auto checker = checker_before(os::command_line_of(*ancestor), words)) {
      const Strings original = os::starting_environment_of(*ancestor);
      if (!original.empty()) checker->environment = changes_towards(original);
      checker->is_running = true;
      return checker;
    }
    ancestor = generation < generations ? os::parent_of(*ancestor) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

void leave_valgrind(const Strings& words) {
  if (os::variable(kValgrindVariable)) {
    // What Valgrind has logged so far is about this program's start, and not about a case.
    if (const auto checker = valgrind_that_was_left()) os::write_file(log_of(*checker), "");
    return;
  }
  if (!os::is_under_valgrind()) return;
  const auto checker = checker_before(os::true_command_line(), words);
  if (!checker) return;
  os::Command again{words, {cat(kValgrindVariable, "=", shell_line(checker->command))}};
  again.arguments.front() = os::own_executable();
  os::stop_valgrind_tracing_children();
  os::become(again);
}

std::optional<Checker> find_checker(const Strings& words) {
  if (auto valgrind = valgrind_that_was_left()) return valgrind;
  auto checker = checker_among_ancestors(words);
  return checker && !follows_children(*checker) ? checker : std::nullopt;
}

Job shown_under(const Checker& checker, Job job) {
  Strings prefix = checker.command;
  const auto log = prefix.begin() + static_cast<std::ptrdiff_t>(checker.log_word);
  prefix.erase(starts_with(*log, kValgrindLogFlag) ? log : log - 1, log + 1);
  for (Process& process : job.processes)
    process.command.insert(process.command.begin(), prefix.begin(), prefix.end());
  // What a checker has found is not part of the verdict, so such a pass is never reused.
  if (job.recording) job.recording->key.reset();
  return job;
}

Job CheckerLogs::checked(Job job) const {
  job.processes.resize(job.ranks.value_or(1), Process(job.processes[0]));
  for (size_t rank = 0; rank < job.processes.size(); ++rank) {
    Strings prefix = checker_.command;
    std::string& log = prefix[checker_.log_word];
    // Both checkers put a process's id in place of `%p`.
    log = cat(starts_with(log, kValgrindLogFlag) ? kValgrindLogFlag : "",
              replace_all(folder_.path(), "%", "%%"), "/", rank, ".%p");
    auto& [command, environment] = job.processes[rank];
    command.insert(command.begin(), prefix.begin(), prefix.end());
    environment.insert(environment.begin(), checker_.environment.begin(),
                       checker_.environment.end());
  }
  return job;
}

void CheckerLogs::hand_over(const Sink& print) const {
  const Sink append = [&](std::string_view piece) { os::append_to_file(log_of(checker_), piece); };
  for (const std::string& log : os::entries_by_age(folder_.path()))
    os::read_in_pieces(log, checker_.is_running ? print : append);
}

}  // namespace gpu_sharding
