#pragma once

#include "launch/process_log.h"
#include "launch/verdict.h"

namespace gpu_sharding {

/// Judges the cases of a test framework's process by what the framework said of them, what they
/// printed, and how the process ended.
class HarnessJudge {
 public:
  /// `title` names the framework in messages. A case that `is_alone` in its CTest test also answers
  /// for what its process does before and after it.
  HarnessJudge(const Job& job, std::string title, bool is_alone)
      : job_(job), title_(std::move(title)), is_alone_(is_alone) {}

  /// `found` tells of the case's own output.
  Outcome outcome(const CaseId& id, const ProcessLog& log, const os::Ending& ending,
                  const PatternsFound& found) const;

  /// Returns what went wrong outside the process's cases, because that must not pass either.
  /// `of_last_case` is the output of the case within which the process ended, or null.
  std::optional<std::string> stray_fault(const ProcessLog& log, const os::Ending& ending,
                                         const OutputDigest* of_last_case) const;

 private:
  Outcome unreported_outcome(const ProcessLog& log, const ProcessEnd& end) const;
  Outcome reported_outcome(Verdict reported, const ProcessLog& log, ProcessEnd end) const;
  std::string failed_skip(const os::Ending& ending) const;
  std::string early_exit() const;

  const Job& job_;
  std::string title_;
  bool is_alone_;
};

}  // namespace gpu_sharding
