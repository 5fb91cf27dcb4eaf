#include "keys/exit_reports.h"

#include "os/files.h"

namespace gpu_sharding {

bool may_report_at_exit(const Job& job) {
  // The names of a program's dynamic symbols come before its code.
  constexpr size_t kBytesRead = 16U << 20U;
  if (!job.recording) return false;
  const Strings& words = job.processes[0].command;
  // The words that start a worker may name it by any path.
  Strings programs = job.recording->programs;
  std::copy_if(
      words.begin(),
      words.end() - static_cast<std::ptrdiff_t>(job.worker_arguments.value_or(words.size())),
      std::back_inserter(programs),
      [](const std::string& word) { return starts_with(word, "/") && os::is_executable(word); });
  const auto may_report = [&](const std::string& program) {
    const std::string head = os::read_head(program, kBytesRead);
    const bool is_argument = std::find(words.begin() + 1, words.end(), program) != words.end();
    return (is_argument && starts_with(head, "\177ELF")) || contains(head, "san_init") ||
           contains(head, "liblsan.so");
  };
  return job.recording->is_wrapped || has_any(programs, may_report);
}

}  // namespace gpu_sharding
