#include "ctest/programs.h"

#include "journal/identity.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

bool is_script(std::string_view word) {
  const auto endings = {".py", ".sh", ".bash", ".pl", ".jl", ".cmake"};
  return has_any(endings, [&](const char* ending) { return ends_with(word, ending); });
}

}  // namespace

ProgramFinder::ProgramFinder(const Manifest& manifest) : top_(manifest.binary_dir + "/") {
  for (const Declaration& declaration : manifest.declarations) {
    Strings& files = targets_[declaration.call.get()];
    if (declaration.target_file) files.push_back(*declaration.target_file);
    for (const auto& [argument, value] : declaration.evaluated) {
      // The path may follow an option's name, as in `-DTEST=$<TARGET_FILE:t>`.
      const size_t path = value.find('/');
      if (argument < declaration.call->arguments.size() && path != std::string::npos &&
          contains(declaration.call->arguments[argument], "$<TARGET_FILE:") &&
          !has(files, value.substr(path)))
        files.push_back(value.substr(path));
    }
  }
}

const Strings& ProgramFinder::targets_of(const Case& current) const {
  static const Strings none;
  if (const ProjectTest* test = current.adopted()) return test->targets;
  const auto found = targets_.find(current.matrix().place.call.get());
  return found == targets_.end() ? none : found->second;
}

Strings ProgramFinder::programs_of(const Case& current, const Job& job, size_t skipped) const {
  Strings files = targets_of(current);
  const auto add = [&](const std::string& word) {
    const std::string path = starts_with(word, "/") ? word : os::absolute_path(word, job.directory);
    if (!is_system_file(path) && !has(files, path)) files.push_back(path);
  };
  if (job.variant && !job.variant->file.empty()) add(job.variant->file);
  for (const Process& process : job.processes) {
    for (size_t at = skipped; at < process.command.size(); ++at) {
      const std::string& word = process.command[at];
      // As CTest does, the launcher looks for a bare name in the working directory first.
      const bool is_program =
          at == skipped && (contains(word, "/") || os::is_file(cat(job.directory, "/", word)));
      const bool is_written = at > 0 && (starts_with(process.command[at - 1], "-o") ||
                                         contains(process.command[at - 1], "-out"));
      if (is_program || (!is_written && ((is_script(word) && !starts_with(word, "-")) ||
                                         (starts_with(word, top_) && os::is_executable(word)))))
        add(word);
    }
  }
  return files;
}

}  // namespace gpu_sharding
