#include "launch/batch.h"

#include <utility>

#include "launch/harness_verdict.h"
#include "launch/on_timeout.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

class BatchRunner {
 public:
  BatchRunner(const Job& job, const Harness& harness, const Batch& batch,
              const BatchListener& listener, const ProcessRunner& run)
      : job_(job),
        harness_(harness),
        judge_(job, harness.traits().title, batch.size() == 1),
        batch_(batch),
        listener_(listener),
        run_(run) {}

  void run() {
    // If patterns must be held against output whose case nothing tells, no process is shared.
    plan_processes(batch_, harness_.traits().speaks_in_report && needs_output(job_)
                               ? 1
                               : job_.most_in_process);
    while (!waiting_.empty() && listener_.goes_on()) {
      const Batch current = std::move(waiting_.back());
      waiting_.pop_back();
      run_process(current);
    }
  }

 private:
  /// Has the cases run next, in processes of at most `most`.
  void plan_processes(const Batch& cases, size_t most) {
    std::vector<Batch> processes;
    for (const BatchMember& member : cases) {
      if (processes.empty() || processes.back().size() == most) processes.emplace_back();
      processes.back().push_back(member);
    }
    waiting_.insert(waiting_.end(), processes.rbegin(), processes.rend());
  }

  /// Runs the cases in one process, and plans others for those of which it did not tell enough.
  void run_process(const Batch& cases) {
    const os::TemporaryFolder scratch;
    const Process process = harness_.command(job_.process_of(0), cases, scratch.path());
    os::Command command{process.command, process.environment, job_.directory};
    command.may_be_traced = !job_.on_timeout.empty();
    ProcessLog log(job_, cases, harness_.reader(cases, scratch.path()), [&](size_t index) {
      return cases.size() > 1 && report_early(cases[index], log);
    });
    has_told_fault_ = false;
    bool mid_line = false;
    const Sink print = [&](std::string_view piece) {
      listener_.print(piece);
      if (!piece.empty()) mid_line = piece.back() != '\n';
    };
    OutputExcerpt spoilt_output;
    os::Ending ending = os::Stopped{};
    if (cases.size() > 1) listener_.on_process(SharedProcess::Begins);
    try {
      ending = harness_.traits().speaks_in_report && cases.size() > 1
                   ? run_by_report(command, log, print)
                   : run_by_output(command, log, print, spoilt_output);
    } catch (const os::Ending& early) {
      ending = early;
    }
    log.finish(print);
    if (cases.size() > 1 && harness_.traits().skips_after_failure &&
        (!os::exited_with(ending, 0) || log.has_failed_aside()))
      log.distrust_skips();
    if (log.has_failed_group()) print(spoilt_output.text());
    if (mid_line) listener_.print("\n");
    if (log.excuses(ending)) ending = os::Exited{0};
    const Batch rest = report_at_end(cases, log, ending);
    if (cases.size() > 1) listener_.on_process(end_of_shared(log, ending));
    if (!rest.empty() && log.spoilt_from()) listener_.print("[a new process runs the rest]\n");
    // A process that does not say where it is cannot be stopped at a failure. If the cases after
    // it shared another, each further failure could have them all run again.
    const bool is_blind =
        !log.spoilt_from() && log.has_failed_case() &&
        has_any(rest, [&](const BatchMember& member) { return log.is_spoilt(member.id); });
    plan_processes(rest, is_blind                      ? 1
                         : rest.size() == cases.size() ? (rest.size() + 1) / 2
                                                       : rest.size());
  }

  SharedProcess end_of_shared(const ProcessLog& log, const os::Ending& ending) const {
    if (log.is_complete() && !log.has_failed_case() && !judge_.stray_fault(log, ending, nullptr))
      return SharedProcess::EndsWell;
    return log.has_gone_wrong_outside() ? SharedProcess::EndsInDoubt : SharedProcess::EndsBadly;
  }

  void stop_if_spoilt(const ProcessLog& log) const {
    if (log.has_run_spoilt_case() || (log.spoilt_from() && !harness_.traits().skips_after_failure))
      throw os::Ending(os::Stopped{});
  }

  /// Runs a process whose time limit starts anew when its output says that a case began or ended.
  /// What it says of the cases after a failure would only mislead, and goes to `spoilt_output`.
  os::Ending run_by_output(const os::Command& command, ProcessLog& log, const Sink& print,
                           OutputExcerpt& spoilt_output) {
    bool made_progress = false;
    size_t printed = 0;
    os::Supervision supervision;
    supervision.timeout = job_.timeout;
    supervision.on_timeout = timeout_handler(job_);
    supervision.on_output = [&](size_t, std::string_view piece) {
      made_progress = log.add_output(piece) || made_progress;
      const std::string_view sound =
          piece.substr(0, std::max(log.spoilt_from().value_or(SIZE_MAX), printed) - printed);
      printed += sound.size();
      print(sound);
      spoilt_output.add(piece.substr(sound.size()));
      report_stray_match(log);
      stop_if_spoilt(log);
    };
    supervision.restarts_clock = [&] { return std::exchange(made_progress, false); };
    return run_(command, supervision);
  }

  /// It is told at once, because neither a later failure nor a kill may hide it.
  void report_stray_match(const ProcessLog& log) {
    const auto& found = log.stray_match();
    if (!found || batch_.size() == 1 || std::exchange(has_told_fault_, true)) return;
    listener_.on_fault(cat("outside any case, ", pattern_fault(job_, *found)));
  }

  /// Does the same as `run_by_output`, but by the process's report.
  os::Ending run_by_report(const os::Command& command, ProcessLog& log, const Sink& print) const {
    bool made_progress = false;
    os::Supervision supervision;
    supervision.timeout = job_.timeout;
    supervision.on_timeout = timeout_handler(job_);
    supervision.watch = [&] {
      made_progress = log.follow_report(print) || made_progress;
      stop_if_spoilt(log);
    };
    supervision.on_output = [&](size_t, std::string_view piece) {
      supervision.watch();
      print(piece);
      log.add_output(piece);
    };
    supervision.restarts_clock = [&] { return std::exchange(made_progress, false); };
    return run_(command, supervision);
  }

  /// Reports a case that has just ended, as if its process will end well. The batch's last case has
  /// to wait for that. Says whether the case has failed.
  bool report_early(const BatchMember& member, const ProcessLog& log) {
    const OutputDigest* output = log.output_of(member.id);
    if (output == nullptr) return false;
    const Outcome outcome = outcome_of(member.id, log, os::Exited{0}, *output);
    const bool is_in_doubt = outcome.verdict == Verdict::Skipped && log.has_failed_aside();
    if (!is_in_doubt && reported_.size() + 1 < batch_.size()) report(member, outcome);
    return outcome.verdict == Verdict::Failed;
  }

  /// A failed case explains an exit code after the framework's end, but not a crash or a hang. It
  /// also explains whatever becomes of the cases after it.
  static bool is_explained(const ProcessLog& log, const os::Ending& ending, bool any_failed,
                           bool ended_in_case) {
    if (log.spoilt_from() && !log.is_complete()) return true;
    const bool has_exited =
        std::holds_alternative<os::Exited>(ending) || std::holds_alternative<os::Stopped>(ending);
    return any_failed && (ended_in_case || (log.is_complete() && has_exited));
  }

  /// Reports a fault first, then amendments, and only then further cases. So once every case of the
  /// batch has been reported, all bad news has been too.
  Batch report_at_end(const Batch& cases, const ProcessLog& log, const os::Ending& ending) {
    static const OutputDigest no_output;
    std::vector<std::pair<const BatchMember*, const OutputDigest*>> judged;
    Batch rest;
    bool any_failed = false;
    const OutputDigest* of_last_case = nullptr;  // The process ended within that case.
    // A framework may have been told to stop at a failure, and the rest then needs a new process.
    const bool has_run_all_it_will = log.is_complete() && !log.has_failed_case();
    for (const BatchMember& member : cases) {
      const OutputDigest* output = cases.size() == 1 ? &log.output() : log.output_of(member.id);
      const bool has_ended = log.outcome_of(member.id) != nullptr;
      const bool has_the_ending = !has_ended && (cases.size() == 1 || log.is_running(member.id));
      const bool can_judge = has_ended ? output != nullptr || !needs_output(job_)
                                       : has_the_ending || has_run_all_it_will;
      if (!can_judge || log.is_spoilt(member.id)) {
        rest.push_back(member);
        continue;
      }
      if (output == nullptr) output = &no_output;
      judged.emplace_back(&member, output);
      any_failed = any_failed ||
                   judge_.outcome(member.id, log, ending, output->found).verdict == Verdict::Failed;
      if (has_the_ending) of_last_case = output;
    }
    if (batch_.size() > 1 && !judged.empty() && !has_told_fault_ &&
        !is_explained(log, ending, any_failed, of_last_case != nullptr)) {
      if (const auto fault = judge_.stray_fault(log, ending, of_last_case))
        listener_.on_fault(*fault);
    }
    put_first(judged,
              [&](const auto& entry) { return reported_.count(entry.first->test_name) != 0; });
    for (const auto& [member, output] : judged)
      report(*member, outcome_of(member->id, log, ending, *output));
    return rest;
  }

  /// Tells the listener of an outcome, unless it knows as much already.
  void report(const BatchMember& member, Outcome outcome) {
    const auto [told, is_new] = reported_.try_emplace(member.test_name);
    Outcome& known = told->second;
    if (!is_new && known.verdict == outcome.verdict) {
      const bool has_news = known.note != outcome.note || (outcome.seconds && !known.seconds);
      const bool would_lose_output = outcome.verdict == Verdict::Failed && !outcome.output;
      if (!has_news || would_lose_output) return;
    }
    known = {outcome.verdict, outcome.note, outcome.seconds};
    listener_.on_case(member, std::move(outcome));
  }

  Outcome outcome_of(const CaseId& id, const ProcessLog& log, const os::Ending& ending,
                     const OutputDigest& output) const {
    Outcome outcome = judge_.outcome(id, log, ending, output.found);
    const Outcome* reported = log.outcome_of(id);
    if (reported != nullptr) outcome.seconds = reported->seconds;
    if (outcome.keeps_output()) outcome.output = output.excerpt;
    if (outcome.verdict == Verdict::Failed && log.is_running(id))
      outcome.note += log.hint_for(ending);
    return outcome;
  }

  const Job& job_;
  const Harness& harness_;
  const HarnessJudge judge_;
  const Batch& batch_;
  const BatchListener& listener_;
  const ProcessRunner& run_;
  std::vector<Batch> waiting_;   ///< The cases of each process that is planned, the next one last.
  bool has_told_fault_ = false;  ///< It is about the current process.
  std::map<std::string, Outcome> reported_;  ///< By test name, and without their output.
};

}  // namespace

void run_batch(const Job& job, const Harness& harness, const Batch& batch,
               const BatchListener& listener, const ProcessRunner& run) {
  BatchRunner(job, harness, batch, listener, run).run();
}

}  // namespace gpu_sharding
