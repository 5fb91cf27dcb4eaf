#include "launch/batch_summary.h"

#include <cmath>

#include "base/number.h"

namespace gpu_sharding {

void BatchSummary::add(const std::string& name, const Outcome& outcome, const std::string& advice,
                       bool has_failed) {
  const auto [index, is_new] = index_.try_emplace(name, cases_.size());
  Entry& entry = is_new ? cases_.emplace_back() : cases_[index->second];
  const auto& seconds = outcome.seconds;
  entry = {
      outcome.verdict,
      cat(verdict_name(outcome.verdict), " ", name,
          seconds ? cat(" (", format_number(std::round(*seconds * 1e4) / 1e4), " s)") : "",
          has_failed && outcome.verdict != Verdict::Failed ? ", FLAKY: it had failed before" : "",
          "\n"),
      ""};
  if (outcome.verdict != Verdict::Failed) return;
  entry.failure =
      cat("\n", name, " ", outcome.note, "\nTo run it alone: ctest -R '^", name, "$'\n", advice);
}

size_t BatchSummary::count(Verdict verdict) const {
  return count_where(cases_, [&](const Entry& entry) { return entry.verdict == verdict; });
}

Verdict BatchSummary::verdict() const {
  if (count(Verdict::Failed) > 0 || !faults_.empty()) return Verdict::Failed;
  return count(Verdict::Passed) > 0 ? Verdict::Passed : Verdict::Skipped;
}

std::string BatchSummary::text() const {
  std::string lines = "\n";
  std::string failures;
  for (const Entry& entry : cases_) {
    lines += entry.line;
    failures += entry.failure;
  }
  return cat(lines, failures, faults_, "\nIn this batch ", count(Verdict::Passed), " passed, ",
             count(Verdict::Failed), " failed and ", count(Verdict::Skipped), " skipped\n");
}

}  // namespace gpu_sharding
