#include "launch/verdict.h"

#include <map>

namespace gpu_sharding {
namespace {

template <class Kind>
bool any_ended(const std::vector<ProcessEnd>& results) {
  return has_any(results, [](const ProcessEnd& result) {
    return std::holds_alternative<Kind>(result.ending);
  });
}

/// Returns text such as `rank 1 exited with code 3; ranks 0, 2 timed out after 5 s`, or nothing if
/// no process has a fault. A job without ranks gets only the fault.
std::optional<std::string> describe_faults(const Job& job, const std::vector<ProcessEnd>& results) {
  std::map<std::string, Strings> ranks_by_fault;
  for (size_t rank = 0; rank < results.size(); ++rank) {
    if (const auto fault = fault_in(job, results[rank]))
      ranks_by_fault[*fault].push_back(cat(rank));
  }
  Strings parts;
  for (const auto& [fault, ranks] : ranks_by_fault) {
    parts.push_back(job.ranks
                        ? cat(ranks.size() == 1 ? "rank " : "ranks ", join(ranks, ", "), " ", fault)
                        : fault);
  }
  return parts.empty() ? std::nullopt : std::optional(join(parts, "; "));
}

/// With these codes the loader or a shell says that the program never ran.
bool says_never_ran(int code) {
  return code == 126 || code == 127;
}

/// A shell exits with 128 and the number of the signal that killed its program.
bool says_crashed(int code) {
  return code > 128 && code <= 128 + 64;
}

/// Says whether the process exited by itself, as far as that can be known.
bool has_exited_by_itself(const os::Ending& ending) {
  const auto* exited = std::get_if<os::Exited>(&ending);
  return exited != nullptr && !says_never_ran(exited->code) && !says_crashed(exited->code);
}

bool has_passing_exit(const Job& job, const os::Ending& ending) {
  const auto* exited = std::get_if<os::Exited>(&ending);
  if (exited == nullptr || !job.expected_exit) return os::exited_with(ending, 0);
  return has(job.expected_exit->codes, exited->code) ||
         (job.expected_exit->any_nonzero && exited->code != 0 && has_exited_by_itself(ending));
}

std::string describe_exit(const ExpectedExit& expected) {
  Strings words;
  for (const int code : expected.codes) words.push_back(cat(code));
  if (expected.any_nonzero) words.emplace_back("nonzero");
  return join(words, " ");
}

bool ended_as_expected(const ExpectedFailure& expected, const os::Ending& ending) {
  const bool any_way = expected.exit_codes.empty() && expected.signals.empty();
  if (const auto* exited = std::get_if<os::Exited>(&ending)) {
    return has(expected.exit_codes, exited->code) || (any_way && !says_never_ran(exited->code));
  }
  const auto* signalled = std::get_if<os::Signalled>(&ending);
  return signalled != nullptr && (any_way || has(expected.signals, signalled->signal));
}

std::string describe_expected(const ExpectedFailure& expected) {
  Strings ways = expected.signals;
  for (const int code : expected.exit_codes) ways.push_back(cat("exit code ", code));
  return cat(ways.empty() ? "a program that starts, and fails in time" : join(ways, " or "),
             expected.match ? cat(", with output that matches ", quote(*expected.match)) : "");
}

/// The failure is as expected if at least one rank fails in the stated way, and none timed out or
/// could not start. Other ranks may fail in any other way as a consequence.
Outcome judge_expected_failure(const Job& job, const ExpectedFailure& expected,
                               const std::vector<ProcessEnd>& results, const std::string& faults) {
  bool output_fits = !expected.match;
  bool fits = false;
  for (const ProcessEnd& result : results) {
    output_fits = output_fits || result.found.xfail;
    fits = fits || (fault_in(job, result) && ended_as_expected(expected, result.ending));
  }
  if (fits && output_fits && !any_ended<os::TimedOut>(results) &&
      !any_ended<os::NotStarted>(results)) {
    return {Verdict::Xfailed, cat("XFAIL: ", expected.reason)};
  }
  return failure(cat("not in the expected way (", expected.reason, ")\n",
                     "  expected: ", describe_expected(expected), "\n", "  actual:   ", faults,
                     output_fits ? "" : ", without that output"));
}

Outcome judge_results(const Job& job, const std::vector<ProcessEnd>& results) {
  if (const auto faults = describe_faults(job, results)) {
    if (job.xfail) return judge_expected_failure(job, *job.xfail, results, *faults);
    return failure(*faults);
  }
  for (size_t rank = 0; rank < results.size(); ++rank) {
    if (!has_skipped(job, results[rank])) continue;
    return {Verdict::Skipped,
            cat("SKIPPED: ", job.ranks ? cat("rank ", rank, " ") : "",
                os::describe(results[rank].ending),
                job.skip_match && results[rank].found.skip
                    ? cat(", and its output matches SKIP_MATCH ", quote(*job.skip_match))
                    : "")};
  }
  if (any_ended<os::Stopped>(results)) return failure("not every rank ran to its end");
  if (!job.xfail) return {Verdict::Passed, ""};
  if (!job.xfail->strict) return {Verdict::Passed, "XPASS: " + job.xfail->reason};
  return failure(
      cat("XPASS under STRICT: it passed, though it is marked xfail (", job.xfail->reason, ")"));
}

}  // namespace

Outcome failure(const std::string& reason) {
  return {Verdict::Failed, "FAILED: " + reason};
}

std::string fail_expression_fault(const std::string& pattern) {
  return cat("its output matches FAIL_REGULAR_EXPRESSION ", quote(pattern));
}

std::string pattern_fault(const Job& job, const PatternsFound& found) {
  return found.fail ? "its output matches FAIL_MATCH " + quote(job.fail_match.value())
                    : fail_expression_fault(found.fail_expression.value());
}

bool has_skipped(const Job& job, const ProcessEnd& result) {
  if (result.found.fail) return false;
  if (result.is_ruled(Verdict::Skipped)) return true;
  if (result.found.skip && has_exited_by_itself(result.ending)) return true;
  const bool is_expected = (job.xfail && has(job.xfail->exit_codes, job.skip_code)) ||
                           (job.expected_exit && has(job.expected_exit->codes, job.skip_code));
  return os::exited_with(result.ending, job.skip_code) && !is_expected;
}

std::optional<std::string> fault_in(const Job& job, const ProcessEnd& result) {
  if (has_skipped(job, result)) return std::nullopt;
  const std::string ending = os::describe(result.ending);
  const bool stopped = std::holds_alternative<os::Stopped>(result.ending);
  const bool is_excused =
      result.is_ruled(Verdict::Skipped) || (result.is_ruled(Verdict::Passed) && !job.expected_exit);
  const bool ended_well = stopped || is_excused || has_passing_exit(job, result.ending);
  if (job.fail_match && result.found.fail &&
      (ended_well || os::exited_with(result.ending, job.skip_code)))
    return cat(ending, ", but its output matches FAIL_MATCH ", quote(*job.fail_match));
  if (!ended_well && job.expected_exit)
    return cat(ending, ", but EXPECT_EXIT is ", describe_exit(*job.expected_exit));
  if (result.is_ruled(Verdict::Failed) && result.stock->reason)
    return cat(ending, ", and ", *result.stock->reason);
  if (!ended_well) return ending;
  if (const auto& expression = result.found.fail_expression)
    return cat(ending, ", but ", fail_expression_fault(*expression));
  if (job.pass_match && !result.found.pass && !stopped)
    return cat(ending, ", but its output lacks PASS_MATCH ", quote(*job.pass_match));
  return std::nullopt;
}

Outcome judge_run(const Job& job, const std::vector<ProcessEnd>& results) {
  Outcome outcome = judge_results(job, results);
  // CTest would run the tests that need the fixture after a set-up that skipped.
  if (exit_code_for(outcome.verdict) == kSkipExitCode && job.sets_up_fixture) {
    return failure(cat("a fixture's set-up must pass\n  ", outcome.note));
  }
  return outcome;
}

}  // namespace gpu_sharding
