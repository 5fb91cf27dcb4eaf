#include "slurm/array.h"

#include "base/error.h"
#include "base/number.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {
namespace {

constexpr double kSlurmTimeoutSeconds = 300;

struct Answer {
  bool ok;
  std::string output;
  std::string complaint;
};

Answer ask_slurm(const Strings& arguments) {
  // Users set these to make sbatch wait, and to change what squeue and scancel select.
  Strings unwanted = {"SBATCH_WAIT"};
  for (const std::string& name : os::variable_names()) {
    if (starts_with(name, "SQUEUE_") || starts_with(name, "SCANCEL_")) unwanted.push_back(name);
  }
  const os::TemporaryFolder folder;
  const std::string errors = folder.path() + "/errors";
  const auto [ending, output] =
      os::run_and_capture({arguments, unwanted, "", errors}, kSlurmTimeoutSeconds);
  const std::string said(trim(os::read_file_if_readable(errors).value_or("")));
  return {os::exited_with(ending, 0), output,
          cat(arguments[0], " ", os::describe(ending), said.empty() ? "" : ":\n", said)};
}

/// Returns an argument of `sbatch` without the flags that keep it from telling the job's id at
/// once, or nothing if it has no others. A long flag may be abbreviated, and short ones joined.
std::optional<std::string> without_quiet_or_wait(const std::string& word) {
  if (starts_with(word, "--qu") && starts_with("--quiet", word)) return std::nullopt;
  if (word.size() < 2 || word[0] != '-') return word;
  const size_t end = std::min(word.find_first_not_of("HOQWsv", 1), word.size());
  const std::string kept =
      replace_all(replace_all(word.substr(0, end), "Q", ""), "W", "") + word.substr(end);
  return kept == "-" ? std::nullopt : std::optional(kept);
}

std::string task_list(const std::vector<uint32_t>& tasks) {
  if (tasks.size() > 1 && tasks.back() - tasks.front() + 1 == tasks.size())
    return cat(tasks.front(), "-", tasks.back());
  Strings numbers;
  for (const uint32_t task : tasks) numbers.push_back(cat(task));
  return join(numbers, ",");
}

}  // namespace

std::string TaskState::description() const {
  const std::map<std::string, std::string> words = {
      {"CANCELLED", "was cancelled"},
      {"FAILED", "failed"},
      {"GONE", "left the queue without being seen to end, as when it is cancelled while it waits"},
      {"NODE_FAIL", "lost its node"},
      {"TIMEOUT", "ran out of time"}};
  return words.count(name) != 0 ? words.at(name) : "ended as " + name;
}

bool TaskState::has_ended() const {
  static const Strings ends = split(
      "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED GONE NODE_FAIL OUT_OF_MEMORY PREEMPTED "
      "TIMEOUT",
      ' ');
  return has(ends, name);
}

JobArray::JobArray(Request request) : request_(std::move(request)) {
  for (const uint32_t task : request_.tasks) tasks_[task] = {};
}

void JobArray::submit() {
  os::make_folders(request_.log_folder);
  const os::TemporaryFolder folder;
  os::write_file(folder.path() + "/job.sh", script());
  // The user's arguments override those before them.
  Strings command = {"sbatch", "--job-name=" + request_.name, "--no-requeue"};
  for (const std::string& word : request_.sbatch_arguments) {
    if (auto kept = without_quiet_or_wait(word)) command.push_back(std::move(*kept));
  }
  command.insert(command.end(),
                 {cat("--output=", replace_all(request_.log_folder, "%", "%%"), "/%A_%a.log"),
                  "--parsable", "--array=" + task_list(request_.tasks), folder.path() + "/job.sh"});
  const Answer answer = ask_slurm(command);
  const Strings lines = split(trim(answer.output), '\n');
  const Strings fields = lines.empty() ? Strings() : split(lines.back(), ';');
  if (!answer.ok || fields.empty() || !is_digits(fields[0])) {
    throw Error(
        cat(answer.ok ? "sbatch gave no job's id: " : "no job was submitted: ", answer.complaint),
        "submit needs Slurm's sbatch, squeue and scancel, and passes sbatch what follows --");
  }
  id_ = fields[0];
  if (fields.size() > 1) cluster_ = fields[1];
}

std::optional<std::string> JobArray::refresh() {
  const Answer answer = ask_slurm(on_cluster(
      {"squeue", "--noheader", "--array", "--states=all", "--jobs=" + id_, "--format=%K|%T|%N"}));
  if (!answer.ok && !contains(answer.complaint, "Invalid job id")) return answer.complaint;
  std::map<int64_t, TaskState> listed;
  for (const std::string& line : split(answer.output, '\n')) {
    const Strings fields = split(trim(line), '|');
    if (fields.size() == 3) listed[parse_integer(fields[0]).value_or(0)] = {fields[1], fields[2]};
  }
  for (auto& [task, state] : tasks_) {
    if (listed.count(task) == 0) {
      if (!state.has_ended()) state.name = state_after_purge(task);
      continue;
    }
    state.name = listed[task].name;
    if (!listed[task].nodes.empty()) state.nodes = listed[task].nodes;
  }
  return std::nullopt;
}

bool JobArray::cancel() const {
  return ask_slurm(on_cluster({"scancel", id_.empty() ? "--name=" + request_.name : id_})).ok;
}

bool JobArray::has_ended() const {
  return has_only(tasks_, [](const auto& task) { return task.second.has_ended(); });
}

std::string JobArray::log_of(uint32_t task) const {
  return cat(request_.log_folder, "/", id_, "_", task, ".log");
}

std::string JobArray::script() const {
  return cat("#!/bin/sh\nending=", shell_line({request_.log_folder}),
             "/${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.exit\nrm -f \"$ending\"\n(\n",
             request_.script, ")\ncode=$?\necho $code > \"$ending\"\nexit $code\n");
}

std::string JobArray::state_after_purge(uint32_t task) const {
  const auto code =
      os::read_file_if_readable(cat(request_.log_folder, "/", id_, "_", task, ".exit"));
  if (!code) return "GONE";
  return trim(*code) == "0" ? "COMPLETED" : "FAILED";
}

Strings JobArray::on_cluster(Strings command) const {
  // --clusters needs Slurm's database. sbatch names a cluster only at a site that has one.
  if (!cluster_.empty()) command.push_back("--clusters=" + cluster_);
  return command;
}

}  // namespace gpu_sharding
