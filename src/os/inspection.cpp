#include "os/inspection.h"

#include <dirent.h>
#include <unistd.h>

#include "base/number.h"
#include "os/descriptor.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding::os {
namespace {

std::string process_file(const std::string& path) {
  std::string text;
  read_in_pieces(path, [&](std::string_view piece) { text += piece; });
  return text;
}

Strings null_terminated_words(const std::string& path) {
  std::string text = process_file(path);
  if (!text.empty()) text.pop_back();
  return split(text, '\0');
}

/// Returns the process that a line of a `status` file names, such as `PPid:\t12`.
std::optional<int> process_in_status(const std::string& path, std::string_view field) {
  const std::string status = process_file(path);
  const std::string start = cat("\n", field, ":");
  const size_t at = status.find(start);
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(status).substr(at + start.size());
  const int64_t id = parse_integer(trim(rest.substr(0, rest.find('\n')))).value_or(0);
  return id > 0 ? std::optional(static_cast<int>(id)) : std::nullopt;
}

}  // namespace

std::string identity_of_process(int process) {
  constexpr size_t kStartTime = 20;
  // The file has "<pid> (<name>) <state> ...", where the name can hold anything.
  const std::string stat = process_file(cat("/proc/", process, "/stat"));
  const Strings fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  return fields.size() > kStartTime ? cat(process, "@", fields[kStartTime]) : "";
}

int parent_process() {
  return getppid();
}

Strings command_line_of(int process) {
  const auto program = link_text(cat("/proc/", process, "/exe"));
  Strings arguments = null_terminated_words(cat("/proc/", process, "/cmdline"));
  if (!program || arguments.empty()) return {};
  arguments.front() = *program;
  return arguments;
}

Strings changes_to_environment_of(int process) {
  Strings changes = starting_environment_of(process);
  if (changes.empty()) return changes;
  const Strings own = variable_names();
  changes.insert(changes.begin(), own.begin(), own.end());
  return changes;
}

std::optional<std::string> directory_of_parent_of(int process) {
  const auto parent = parent_of(process);
  return parent ? link_text(cat("/proc/", *parent, "/cwd")) : std::nullopt;
}

std::vector<OpenFile> open_files_of(int process) {
  std::vector<OpenFile> files;
  for (const std::string& path : entries_by_age(cat("/proc/", process, "/fd"))) {
    if (const auto name = link_text(path)) files.push_back({*name, path});
  }
  return files;
}

std::optional<int> parent_of(int process) {
  return process_in_status(cat("/proc/", process, "/status"), "PPid");
}

std::vector<int> all_processes() {
  std::vector<int> ids;
  DIR* folder = opendir("/proc");
  if (folder == nullptr) return ids;
  while (const dirent* entry = readdir(folder)) {
    if (const auto id = parse_integer(entry->d_name)) ids.push_back(static_cast<int>(*id));
  }
  closedir(folder);
  return ids;
}

Strings true_command_line() {
  // Valgrind answers for /proc/self/cmdline and /proc/<id>/cmdline itself, but not for this one.
  return null_terminated_words("/proc/thread-self/cmdline");
}

Strings starting_environment_of(int process) {
  return null_terminated_words(cat("/proc/", process, "/environ"));
}

std::string program_name_of(int process) {
  const std::string path = link_text(cat("/proc/", process, "/exe")).value_or("");
  return path.substr(path.rfind('/') + 1);
}

std::optional<int> tracer_id() {
  return process_in_status("/proc/self/status", "TracerPid");
}

}  // namespace gpu_sharding::os
