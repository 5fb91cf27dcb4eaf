#include "report/mishaps.h"

#include "base/number.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

std::string first_failure_text(const Attempt& attempt) {
  constexpr size_t kLinesAtEachEnd = 8;
  constexpr size_t kLongestLine = 200;
  Strings lines = split(trim(without_colours(attempt.outcome.output.value_or(""))), '\n');
  if (lines.size() > 2 * kLinesAtEachEnd + 1)
    lines.insert(lines.erase(lines.begin() + kLinesAtEachEnd, lines.end() - kLinesAtEachEnd),
                 "...");
  for (std::string& line : lines) line = "| " + clipped(line, kLongestLine);
  lines.insert(lines.begin(),
               cat(first_line(attempt.outcome.note), attempt.visible() ? ", on GPU " : "",
                   attempt.visible().value_or("")));
  if (const auto folder = attempt.folder()) lines.push_back("its folder: " + *folder);
  return indented(lines, 8);
}

std::string flaky_text(const Lane& lane, Style style) {
  constexpr size_t kMostWithOutput = 10;
  constexpr size_t kMostFlakyNamed = 100;
  if (lane.flaky == 0) return "";
  std::string text = cat(style.doubtful("Flaky: "), count_of(lane.flaky, "case"),
                         " passed after failing on the same program:\n");
  size_t count = 0;
  for (const MergedCase& entry : lane.cases) {
    const Attempt* first = entry.history.flaky_failure();
    if (first == nullptr || ++count > kMostFlakyNamed) continue;
    text += printable(indented({std::string(entry.name)}, 4) +
                      (count <= kMostWithOutput ? first_failure_text(*first) : ""));
  }
  if (count > kMostFlakyNamed)
    text += cat("    and ", with_commas(count - kMostFlakyNamed), " more\n");
  if (count > kMostWithOutput)
    text += "  merge --json, --junit and --html have each first failure's output\n";
  return text;
}

}  // namespace

std::string describe_retirement(const Retirement& retirement, const JournalHeader& start) {
  const auto& [device, uuid, model, reason, cases] = retirement;
  Strings facts;
  if (model) facts.push_back(*model);
  if (uuid && uuid != device) facts.push_back(*uuid);
  return cat("GPU ", device, facts.empty() ? "" : cat(" (", join(facts, ", "), ")"), " of ",
             start.host, cases.empty() ? "" : ", after " + cases[0],
             cases.size() > 1 ? cat(" and ", with_commas(cases.size() - 1), " more") : "", ": ",
             reason);
}

Strings retirements_of(const Lane& lane) {
  Strings sentences;
  for (const Journal* journal : lane.starts.journals) {
    for (const Retirement& retirement : journal->retirements)
      sentences.push_back(describe_retirement(retirement, *journal->header));
  }
  return sentences;
}

std::string mishaps_text(const Lane& lane, Style style) {
  std::string text;
  for (const std::string& sentence : retirements_of(lane))
    text += cat(style.doubtful("Retired: "), printable(sentence), "\n");
  return text + flaky_text(lane, style);
}

}  // namespace gpu_sharding
