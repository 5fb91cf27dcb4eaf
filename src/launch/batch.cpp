#include "launch/batch.h"

#include <utility>

#include "launch/process_log.h"
#include "launch/verdict.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// One process that has ended.
struct FinishedProcess {
  ProcessLog log;
  os::Ending ending;
  bool had_one_case;
};

class BatchRunner {
 public:
  BatchRunner(const Job& job, const Harness& harness, const BatchListener& listener,
              const ProcessRunner& run)
      : job_(job),
        harness_(harness),
        title_(harness.traits().title),
        listener_(listener),
        run_(run) {}

  void run(const Batch& batch) const {
    for (std::vector<Batch> waiting = {batch}; !waiting.empty();) {
      const Batch current = std::move(waiting.back());
      waiting.pop_back();
      const Batch rest = judge_finished_cases(current, run_process(current));
      if (rest.size() == current.size()) {
        const auto middle = rest.begin() + static_cast<std::ptrdiff_t>(rest.size() / 2);
        waiting.emplace_back(middle, rest.end());
        waiting.emplace_back(rest.begin(), middle);
      } else if (!rest.empty()) {
        waiting.push_back(rest);
      }
    }
  }

 private:
  FinishedProcess run_process(const Batch& batch) const {
    const os::TemporaryFolder scratch;
    const Process process = harness_.command(job_.process_of(0), batch, scratch.path());
    ProcessLog log(harness_.reader(batch, scratch.path()));
    bool made_progress = false;
    os::Supervision supervision{job_.timeout, [&](size_t, std::string_view piece) {
                                  listener_.print(piece);
                                  made_progress = log.add_output(piece) || made_progress;
                                }};
    supervision.restarts_clock = [&] { return std::exchange(made_progress, false); };
    os::Ending ending = run_({process.command, process.environment, job_.directory}, supervision);
    if (!log.output().empty() && log.output().back() != '\n') listener_.print("\n");
    log.finish();
    return {std::move(log), std::move(ending), batch.size() == 1};
  }

  /// Judges each case of which the process has told enough, and returns the others.
  Batch judge_finished_cases(const Batch& batch, const FinishedProcess& process) const {
    Batch rest;
    bool any_failed = false;
    for (const BatchMember& member : batch) {
      const auto output =
          process.had_one_case ? process.log.output() : process.log.output_of(member.id);
      if (!can_judge(member.id, process, output.has_value())) {
        rest.push_back(member);
        continue;
      }
      Outcome outcome = judge(member.id, process, output.value_or(""));
      if (const Outcome* reported = process.log.outcome_of(member.id))
        outcome.seconds = reported->seconds;
      if (outcome.verdict == Verdict::Failed) {
        outcome.output = output.value_or("");
        any_failed = true;
      }
      listener_.on_case(member, std::move(outcome));
    }
    if (!process.had_one_case && !any_failed && rest.size() < batch.size())
      report_stray_fault(process);
    return rest;
  }

  bool can_judge(const CaseId& id, const FinishedProcess& process, bool has_own_output) const {
    if (process.log.outcome_of(id) != nullptr) return has_own_output || !needs_output(job_);
    return process.had_one_case || process.log.is_running(id) || process.log.is_complete();
  }

  Outcome judge(const CaseId& id, const FinishedProcess& process, std::string_view output) const {
    const auto as_if_ended = [&](const os::Ending& ending) {
      return judge_run(job_, {examine(job_, ending, output)});
    };
    const auto& [log, ending, alone] = process;
    const Outcome* reported = log.outcome_of(id);
    const bool clean = os::exited_with(ending, 0);
    if (reported == nullptr) {
      if (log.is_complete())
        return failure("it was planned, but the program did not run it, and " +
                       os::describe(ending));
      return clean ? failure("the program exited with code 0 before the case ended")
                   : as_if_ended(ending);
    }
    if (log.has_failed_group(id) && !job_.xfail)
      return failure("its suite's set-up or tear-down failed");
    if (reported->verdict == Verdict::Failed) {
      if (!job_.xfail) return failure(title_ + " reports a failure");
      const bool has_own_ending = alone && !clean && !os::exited_with(ending, job_.skip_code);
      return as_if_ended(has_own_ending ? ending : os::Exited{1});
    }
    if (alone && !clean) return as_if_ended(ending);
    if (alone && !log.is_complete()) return failure(early_exit());
    if (reported->verdict == Verdict::Skipped) return {Verdict::Skipped, "SKIPPED: by " + title_};
    return as_if_ended(os::Exited{0});
  }

  /// Reports what went wrong outside the process's cases, because that must not pass either.
  void report_stray_fault(const FinishedProcess& process) const {
    ProcessEnd end = examine(job_, process.ending, process.log.output());
    end.pass_found = true;  // Each case has been held to PASS_MATCH by itself.
    if (const auto fault = fault_in(job_, end)) {
      listener_.on_fault("outside any case, the program " + *fault);
    } else if (!process.log.is_complete() && !has_skipped(job_, end)) {
      listener_.on_fault(early_exit());
    }
  }

  std::string early_exit() const {
    return cat("the program exited with code 0 before ", title_, " had finished");
  }

  const Job& job_;
  const Harness& harness_;
  const std::string& title_;
  const BatchListener& listener_;
  const ProcessRunner& run_;
};

}  // namespace

void run_batch(const Job& job, const Harness& harness, const Batch& batch,
               const BatchListener& listener, const ProcessRunner& run) {
  BatchRunner(job, harness, listener, run).run(batch);
}

}  // namespace gpu_sharding
