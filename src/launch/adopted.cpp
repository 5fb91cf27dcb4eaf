#include "launch/adopted.h"

#include "launch/output.h"
#include "launch/ranks.h"
#include "launch/stock_verdict.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {

void restore_stock_environment(Job& job) {
  Strings changes;
  if (job.visibility && job.visibility->allocation &&
      job.visibility->allocation->group_count == cat(job.visibility->devices.size())) {
    job.visibility->allocation.reset();
    for (const std::string& name : os::variable_names()) {
      if (starts_with(name, "CTEST_RESOURCE_GROUP_")) changes.push_back(name);
    }
  }
  for (const std::string& name : job.adoption.value().variables) {
    if (const auto value = os::variable(name)) changes.push_back(cat(name, "=", *value));
  }
  for (Process& process : job.processes)
    process.environment.insert(process.environment.begin(), changes.begin(), changes.end());
}

void prefer_program_made_since(Job& job) {
  const auto& found = job.adoption.value().found_elsewhere;
  if (!found) return;
  const std::string made = job.directory + found->substr(found->rfind('/'));
  if (!os::is_file(made)) return;
  for (Process& process : job.processes) {
    const auto word = std::find(process.command.begin(), process.command.end(), *found);
    if (word != process.command.end()) *word = made;
  }
}

StockRun run_as_ctest_would(const Job& job, const CheckerLogs* logs, const Sink& print) {
  StockJudge judge(job.adoption.value().rules);
  OutputExcerpt excerpt;
  const Sink take = [&](std::string_view piece) {
    print(piece);
    judge.add(piece);
    excerpt.add(piece);
  };
  os::Supervision supervision = supervision_of(job);
  supervision.on_output = [&](size_t, std::string_view piece) { take(piece); };
  const double began = os::monotonic_seconds();
  const os::Ending ending =
      os::run_one(command_of_rank(logs == nullptr ? job : logs->checked(job), 0), supervision);
  if (logs != nullptr) logs->hand_over(take);

  Outcome outcome = judge.judge(ending);
  outcome.seconds = os::monotonic_seconds() - began;
  if (outcome.keeps_output()) outcome.output = excerpt.text();
  return {ending, std::move(outcome)};
}

}  // namespace gpu_sharding
