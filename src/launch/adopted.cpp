#include "launch/adopted.h"

#include "launch/output.h"
#include "launch/ranks.h"
#include "launch/recorder.h"
#include "launch/stock_verdict.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

os::Ending run_as_ctest_would(const Job& job, const Sink& take) {
  os::Supervision supervision = supervision_of(job);
  supervision.on_output = [&](size_t, std::string_view piece) { take(piece); };
  return os::run_one(command_of_rank(job, 0), supervision);
}

}  // namespace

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

os::Ending run_for_ctest(const Job& job, const std::optional<Checker>& checker, const Sink& print) {
  const Job shown = checker ? shown_under(*checker, job) : job;
  const BatchMember member{job.name};
  Recorder recorder(shown);
  recorder.announce(shown, {member});
  const StockRules& rules = job.adoption.value().rules;
  StockJudge judge(rules);
  OutputExcerpt excerpt;
  const Sink take = [&](std::string_view piece) {
    print(piece);
    judge.add(piece);
    excerpt.add(piece);
  };

  const double began = os::monotonic_seconds();
  std::optional<CheckerLogs> logs;
  if (checker) logs.emplace(*checker);
  os::Ending ending = run_as_ctest_would(logs ? logs->checked(job) : job, take);
  if (logs) logs->hand_over(take);

  Outcome outcome = judge.judge(ending);
  outcome.seconds = os::monotonic_seconds() - began;
  if (outcome.verdict == Verdict::Failed) {
    outcome.output = excerpt.text();
    // CTest would search these lines too, but not after a process that did not exit.
    const bool is_searched = !rules.pass_expressions.empty() || !rules.skip_expressions.empty() ||
                             !rules.fail_expressions.empty();
    if (!is_searched || !std::holds_alternative<os::Exited>(ending))
      print(cat("\n", outcome.note, "\nTo reproduce: ", reproduction_of(shown, member), "\n"));
  }
  recorder.add(shown, member, outcome);
  recorder.finish();
  return ending;
}

}  // namespace gpu_sharding
