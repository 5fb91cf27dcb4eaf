#include "launch/ranks.h"

#include <utility>

#include "harness/registry.h"
#include "launch/on_timeout.h"
#include "launch/pinning.h"
#include "launch/stock_verdict.h"
#include "os/environment.h"
#include "settings/table.h"

namespace gpu_sharding {
namespace {

/// After one rank has skipped, the others get this long to skip too, or to show a failure.
constexpr double kSecondsAfterSkip = 5;

/// One process's output. With a mark such as `[rank 1] `, it is passed on in whole lines, so that
/// ranks do not mix. A line that grows beyond `kLongestHeld` is passed on in parts.
class Transcript {
 public:
  Transcript(std::string mark, const Job& job, const Sink& print)
      : mark_(std::move(mark)), search_(job), print_(print) {
    if (job.adoption) stock_ = std::make_unique<StockJudge>(job.adoption->rules);
  }

  void add(std::string_view piece) {
    constexpr size_t kLongestHeld = 1U << 20U;
    search_.add(piece);
    if (stock_) stock_->add(piece);
    if (mark_.empty()) {
      print_(piece);
      mid_line_ = piece.back() != '\n';
      return;
    }
    held_ += piece;
    const size_t whole = held_.size() > kLongestHeld ? held_.size() : held_.rfind('\n') + 1;
    print_marked(std::string_view(held_).substr(0, whole));
    held_.erase(0, whole);
  }

  void end_line() {
    print_marked(std::exchange(held_, {}));
    if (std::exchange(mid_line_, false)) print_("\n");
  }

  ProcessEnd end_with(const os::Ending& ending) {
    return {ending, search_.finish(),
            stock_ ? std::optional(stock_->rule_on(ending)) : std::nullopt};
  }

 private:
  void print_marked(std::string_view lines) const {
    if (!lines.empty()) print_(marked_lines(mark_, lines));
  }

  std::string mark_;
  PatternSearch search_;
  std::unique_ptr<StockJudge> stock_;
  const Sink& print_;
  std::string held_;
  bool mid_line_ = false;
};

/// A `ctest` that the case starts must not be narrowed as this run is, or it would leave out
/// cases that nothing else runs. An adopted test must do in every level what it does under stock
/// CTest, and the results of its `ctest` are no part of this run.
Strings marks_of_outer_settings(const Job& job, const Process& process) {
  Strings marks;
  Strings names = {"SHARD", "WHERE", "BUDGET", "REUSE", "RESUME"};
  if (job.adoption) names.insert(names.end(), {"LEVEL", "RESULTS", "RUN", "RERUN"});
  for (const std::string& name : names) {
    const Setting& setting = *find_setting(name);
    const auto value = os::variable(setting.variable());
    if (value && !has(process.environment, cat(setting.variable(), "=", *value)))
      marks.push_back(cat(setting.outer_variable(), "=", *value));
  }
  return marks;
}

}  // namespace

std::string rank_mark(size_t rank) {
  return cat(kRankMark, rank, "] ");
}

std::string marked_lines(const std::string& mark, std::string_view lines) {
  strip_suffix(lines, "\n");
  return cat(mark, replace_all(lines, "\n", "\n" + mark), "\n");
}

os::Command command_of_rank(const Job& job, size_t rank) {
  Process process = job.process_of(rank);
  // Any command may be a test framework's program. With the framework's sharding variables it would
  // run only part of its cases and pass, so they are removed.
  Strings changes = marks_of_outer_settings(job, process);
  for (const Harness* harness : all_harnesses()) {
    const Strings& unwanted = harness->traits().sharding_variables;
    changes.insert(changes.end(), unwanted.begin(), unwanted.end());
  }
  for (std::string& assignment : job.adoption ? Strings() : against_pinning_in(process))
    changes.push_back(std::move(assignment));
  process.environment.insert(process.environment.begin(), changes.begin(), changes.end());
  return {process.command,     process.environment,      job.directory,          "",
          job.inherits_output, job.adoption.has_value(), !job.on_timeout.empty()};
}

os::Supervision supervision_of(const Job& job) {
  os::Supervision supervision;
  supervision.timeout = job.timeout;
  supervision.on_timeout = timeout_handler(job);
  supervision.leave_background = job.sets_up_fixture || job.adoption;
  supervision.awaits_output = job.adoption.has_value();
  if (job.adoption) supervision.shared_signal = job.adoption->timeout_signal;
  return supervision;
}

std::vector<ProcessEnd> run_ranks(const Job& job, const std::vector<size_t>& ranks,
                                  const Sink& print) {
  std::vector<os::Command> commands;
  std::vector<Transcript> transcripts;
  for (const size_t rank : ranks) {
    commands.push_back(command_of_rank(job, rank));
    transcripts.emplace_back(job.ranks ? rank_mark(rank) : "", job, print);
  }
  os::Supervision supervision = supervision_of(job);
  supervision.on_output = [&](size_t i, std::string_view piece) { transcripts[i].add(piece); };
  supervision.on_end = [&](size_t i, const os::Ending& ending) -> std::optional<double> {
    if (ranks.size() == 1) return std::nullopt;
    const ProcessEnd result = transcripts[i].end_with(ending);
    if (fault_in(job, result)) return 0;
    return has_skipped(job, result) ? std::optional(kSecondsAfterSkip) : std::nullopt;
  };
  const std::vector<os::Ending> endings = os::run_together(commands, supervision);

  std::vector<ProcessEnd> results;
  for (size_t i = 0; i < ranks.size(); ++i) {
    transcripts[i].end_line();
    results.push_back(transcripts[i].end_with(endings[i]));
  }
  return results;
}

}  // namespace gpu_sharding
