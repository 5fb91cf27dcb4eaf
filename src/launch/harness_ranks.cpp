#include "launch/harness_ranks.h"

#include <deque>

#include "base/number.h"
#include "launch/process_log.h"
#include "launch/processes.h"
#include "launch/ranks.h"
#include "launch/verdict.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

class HarnessRanks {
 public:
  HarnessRanks(const Job& job, const Harness& harness, const Batch& batch)
      : job_(job), harness_(harness), batch_(batch), scratch_(job.ranks.value_or(1)) {
    for (const os::TemporaryFolder& folder : scratch_)
      logs_.emplace_back(job, batch, harness.reader(batch, folder.path()));
  }

  Outcome run(const Sink& print) {
    const Job started = job_to_start();
    auto [outcome, ends] = run_processes(started, [&](std::string_view piece) {
      print(piece);
      hand_to_logs(piece);
    });
    for (size_t rank = 0; rank < logs_.size(); ++rank) {
      logs_[rank].finish(
          [&](std::string_view lines) { print(marked_lines(rank_mark(rank), lines)); });
    }
    if (outcome.verdict == Verdict::Skipped && has_ended_in_any_rank()) {
      // What the case printed does not excuse what came after it.
      for (ProcessEnd& end : ends)
        end.found.skip = end.found.skip && os::exited_with(end.ending, 0);
      outcome = judge_run(started, ends);
    }
    if (harness_.traits().speaks_in_report) outcome = held_to_patterns(std::move(outcome));
    return held_to_reports(std::move(outcome));
  }

 private:
  Job job_to_start() const {
    Job job = job_;
    job.processes.resize(scratch_.size(), Process(job.processes[0]));
    for (size_t rank = 0; rank < scratch_.size(); ++rank)
      job.processes[rank] = harness_.command(job.processes[rank], batch_, scratch_[rank].path());
    if (harness_.traits().speaks_in_report) {
      // What these patterns ask for may be in the reports, which are read afterwards.
      job.pass_match.reset();
      if (job.xfail) job.xfail->match.reset();
    }
    return job;
  }

  /// Gives each line to the log of the rank whose mark it has. Under `mpiexec`, nothing else tells
  /// who has printed it.
  void hand_to_logs(std::string_view piece) {
    constexpr size_t kLongestHeld = 4U << 20U;
    for (size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; line_.clear()) {
      line_ += piece.substr(0, end + 1);
      piece.remove_prefix(end + 1);
      std::string_view text = line_;
      text.remove_prefix(std::min(text.find(kRankMark), text.size()));
      const size_t close = strip_prefix(text, kRankMark) ? text.find("] ") : std::string_view::npos;
      if (close == std::string_view::npos) continue;
      const auto rank = static_cast<size_t>(parse_integer(text.substr(0, close)).value_or(-1));
      if (rank < logs_.size()) logs_[rank].add_output(text.substr(close + 2));
    }
    if (line_.size() < kLongestHeld) line_ += piece;
  }

  bool has_ended_in_any_rank() const {
    return has_any(logs_,
                   [&](const ProcessLog& log) { return log.outcome_of(batch_[0].id) != nullptr; });
  }

  /// Judges again by all that the ranks have said, in their reports too.
  Outcome held_to_patterns(Outcome outcome) const {
    std::vector<ProcessEnd> ends;
    bool has_fail_match = false;
    bool has_xfail_match = false;
    for (const ProcessLog& log : logs_) {
      ends.push_back({os::Exited{0}, log.output().found});
      has_fail_match = has_fail_match || log.output().found.fail;
      has_xfail_match = has_xfail_match || log.output().found.xfail;
    }
    if (outcome.verdict == Verdict::Xfailed && job_.xfail && job_.xfail->match && !has_xfail_match)
      return failure(cat("not in the expected way: its output lacks ", quote(*job_.xfail->match)));
    if (outcome.verdict != Verdict::Passed &&
        !(outcome.verdict == Verdict::Skipped && has_fail_match))
      return outcome;
    // A case that the framework has skipped need not print what a pass does.
    for (ProcessEnd& end : ends) end.found.pass = end.found.pass || rank_that_did_not_pass();
    return judge_run(job_, ends);
  }

  Outcome held_to_reports(Outcome outcome) const {
    for (size_t rank = 0; rank < logs_.size(); ++rank) {
      const ProcessLog& log = logs_[rank];
      const Outcome* reported = log.outcome_of(batch_[0].id);
      const bool has_failed = (reported != nullptr && reported->verdict == Verdict::Failed) ||
                              (log.is_running(batch_[0].id) && log.has_failure_in_running_case()) ||
                              log.has_failure_outside_cases() || log.has_failed_group(batch_[0].id);
      const bool has_proof =
          log.is_complete() ? reported != nullptr : rank > 0 && !log.is_cut_short();
      // Unless all went well, another case may have caused how the rank ended.
      const std::string blame =
          has_failed || outcome.verdict == Verdict::Passed ? "" : log.blame_on_other_case();
      if (!blame.empty()) {
        return outcome.verdict == Verdict::Failed
                   ? Outcome{Verdict::Failed, outcome.note + blame}
                   : failure(cat("rank ", rank, " ended early or badly", blame));
      }
      if (outcome.verdict == Verdict::Skipped && has_failed) {
        return failure(cat(harness_.traits().title, " reported a failure in rank ", rank));
      }
      if (outcome.verdict == Verdict::Passed && (has_failed || !has_proof)) {
        return failure(cat("rank ", rank, " exited with code 0 without passing the case"));
      }
    }
    const auto rank = rank_that_did_not_pass();
    if (outcome.verdict != Verdict::Passed || !rank) return outcome;
    const Verdict verdict = logs_[*rank].outcome_of(batch_[0].id)->verdict;
    return {verdict, cat(verdict == Verdict::Skipped ? "SKIPPED: by " : "XFAIL: expected by ",
                         harness_.traits().title, " in rank ", *rank)};
  }

  /// Returns the first rank in which the framework gave the case another verdict than a pass.
  std::optional<size_t> rank_that_did_not_pass() const {
    for (size_t rank = 0; rank < logs_.size(); ++rank) {
      const Outcome* reported = logs_[rank].outcome_of(batch_[0].id);
      if (reported != nullptr && reported->verdict != Verdict::Passed) return rank;
    }
    return std::nullopt;
  }

  const Job& job_;
  const Harness& harness_;
  const Batch& batch_;
  const std::vector<os::TemporaryFolder> scratch_;
  std::deque<ProcessLog> logs_;
  std::string line_;  ///< What has come of a line whose end has not.
};

}  // namespace

Outcome run_harness_ranks(const Job& job, const Harness& harness, const Batch& batch,
                          const Sink& print) {
  return HarnessRanks(job, harness, batch).run(print);
}

}  // namespace gpu_sharding
