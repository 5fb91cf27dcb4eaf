#include "launch/stock_verdict.h"

namespace gpu_sharding {
namespace {

/// CTest never finds a pattern that it cannot compile.
Strings compilable(const Strings& patterns) {
  Strings kept;
  std::copy_if(
      patterns.begin(), patterns.end(), std::back_inserter(kept),
      [](const std::string& pattern) { return Regex::is_valid(pattern, Regex::Dialect::CTest); });
  return kept;
}

}  // namespace

StockJudge::StockJudge(const StockRules& rules)
    : rules_(rules),
      passing_(compilable(rules.pass_expressions)),
      failing_(compilable(rules.fail_expressions)),
      skipping_(compilable(rules.skip_expressions)) {}

void StockJudge::add(std::string_view piece) {
  for (ExpressionSearch* search : {&pass_, &fail_, &skip_}) search->add(piece);
}

// A process that did not exit always fails. Otherwise a skip beats everything, a pattern that must
// be found takes the place of the exit code, and WILL_FAIL turns the result around.
StockRuling StockJudge::rule_on(const os::Ending& ending) {
  if (!std::holds_alternative<os::Exited>(ending)) return {Verdict::Failed};
  if (const auto pattern = skip_.finish())
    return {Verdict::Skipped, cat("its output matches SKIP_REGULAR_EXPRESSION ", quote(*pattern))};
  if (rules_.skip_code && os::exited_with(ending, *rules_.skip_code)) return {Verdict::Skipped};

  StockRuling ruling{os::exited_with(ending, 0) ? Verdict::Passed : Verdict::Failed};
  if (const auto pattern = fail_.finish()) {
    ruling = {Verdict::Failed, fail_expression_fault(*pattern)};
  } else if (pass_.finish()) {
    ruling = {Verdict::Passed};
  } else if (!rules_.pass_expressions.empty()) {
    ruling = {Verdict::Failed, cat("its output lacks PASS_REGULAR_EXPRESSION ",
                                   quote(join(rules_.pass_expressions, ";")))};
  }
  if (!rules_.will_fail) return ruling;
  if (ruling.verdict == Verdict::Failed) return {Verdict::Passed};
  return {Verdict::Failed, "passed, although it has WILL_FAIL"};
}

Outcome StockJudge::judge(const os::Ending& ending) {
  const auto [verdict, reason] = rule_on(ending);
  const std::string words = os::describe(ending) + (reason ? ", and " + *reason : "");
  if (verdict == Verdict::Failed) return failure(words);
  return {verdict, verdict == Verdict::Skipped ? "SKIPPED: " + words : ""};
}

}  // namespace gpu_sharding
