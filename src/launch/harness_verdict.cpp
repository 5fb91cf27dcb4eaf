#include "launch/harness_verdict.h"

namespace gpu_sharding {

Outcome HarnessJudge::outcome(const CaseId& id, const ProcessLog& log, const os::Ending& ending,
                              const PatternsFound& found) const {
  const ProcessEnd end{ending, found};
  const Outcome* reported = log.outcome_of(id);
  const bool hides_failure = (log.is_running(id) && log.has_failure_in_running_case()) ||
                             (is_alone_ && log.has_failure_outside_cases());
  if (hides_failure && (has_skipped(job_, end) || os::exited_with(ending, job_.skip_code)))
    return failure(failed_skip(ending));
  // An ending that another case has caused is neither a skip nor an expected failure of this one.
  const bool takes_ending =
      reported == nullptr || (is_alone_ && reported->verdict != Verdict::Failed);
  if (takes_ending && !os::exited_with(ending, 0) && !log.is_running(id)) {
    const std::string blame = log.blame_on_other_case();
    if (!blame.empty()) return failure(cat("the program ", os::describe(ending), blame));
  }
  if (reported == nullptr) return unreported_outcome(log, end);
  if (log.has_failed_group(id) && !job_.xfail)
    return failure("its suite's set-up or tear-down failed");
  return reported_outcome(reported->verdict, log, end);
}

Outcome HarnessJudge::unreported_outcome(const ProcessLog& log, const ProcessEnd& end) const {
  if (log.is_complete())
    return failure("it was planned, but the program did not run it, and " +
                   os::describe(end.ending));
  if (os::exited_with(end.ending, 0) && !has_skipped(job_, end))
    return failure("the program exited with code 0 before the case ended");
  return judge_run(job_, {end});
}

Outcome HarnessJudge::reported_outcome(Verdict reported, const ProcessLog& log,
                                       ProcessEnd end) const {
  const bool has_bad_ending = is_alone_ && !os::exited_with(end.ending, 0);
  if (reported == Verdict::Failed) {
    if (!job_.xfail) return failure(title_ + " reports a failure");
    if (!has_bad_ending || os::exited_with(end.ending, job_.skip_code)) end.ending = os::Exited{1};
    return judge_run(job_, {end});
  }
  if (has_bad_ending) {
    end.found.skip = false;  // What the case printed does not excuse what came after it.
    return judge_run(job_, {end});
  }
  if (is_alone_ && !log.is_complete()) return failure(early_exit());
  if (reported == Verdict::Skipped && !end.found.fail)
    return {Verdict::Skipped, "SKIPPED: by " + title_};
  if (reported == Verdict::Xfailed && !end.found.fail)
    return {Verdict::Xfailed, "XFAIL: expected by " + title_};
  return judge_run(job_, {{os::Exited{0}, end.found}});
}

std::optional<std::string> HarnessJudge::stray_fault(const ProcessLog& log,
                                                     const os::Ending& ending,
                                                     const OutputDigest* of_last_case) const {
  ProcessEnd end{ending, log.output().found};
  end.found.pass = true;  // Each case has been held to PASS_MATCH by itself.
  end.found.skip = of_last_case != nullptr && of_last_case->found.skip;
  if (const auto fault = fault_in(job_, end))
    return "outside any case, the program " + *fault + log.blame_on_other_case();
  if (!log.is_complete() && !has_skipped(job_, end)) return early_exit();
  if (log.has_failure_outside_cases()) return "outside any case, " + failed_skip(ending);
  return std::nullopt;
}

std::string HarnessJudge::failed_skip(const os::Ending& ending) const {
  return cat(title_, " reported a failure before the program ", os::describe(ending));
}

std::string HarnessJudge::early_exit() const {
  return cat("the program exited with code 0 before ", title_, " had finished");
}

}  // namespace gpu_sharding
