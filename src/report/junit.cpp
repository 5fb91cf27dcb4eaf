#include "report/junit.h"

#include "base/number.h"
#include "base/unicode.h"
#include "report/mishaps.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

/// Escapes text for XML. Most control characters, U+FFFE and U+FFFF cannot be written there, and
/// become `?`.
std::string xml_text(std::string_view raw) {
  const std::string valid =
      replace_all(replace_all(repaired_utf8(raw), "\xef\xbf\xbe", "?"), "\xef\xbf\xbf", "?");
  std::string text;
  for (const char c : valid) {
    if (contains("&<>\"\r", {&c, 1})) {
      text += cat("&#", int{c}, ";");
    } else {
      text += static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t' ? '?' : c;
    }
  }
  return text;
}

std::string attribute(std::string_view name, std::string_view value) {
  return cat(" ", name, "=\"", replace_all(xml_text(value), "\n", "&#10;"), "\"");
}

std::string element(std::string_view tag, std::string_view message, std::string_view content = {}) {
  return cat("<", tag, attribute("message", message), ">", xml_text(content), "</", tag, ">");
}

struct JunitSuite {
  std::string cases;
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
  int64_t milliseconds = 0;
  std::string output;

  void add(const std::string& suite, std::string_view name, double seconds,
           const std::string& content) {
    const auto own = static_cast<int64_t>(std::clamp(seconds, 0.0, 1e9) * 1000);
    ++tests;
    milliseconds += own;
    cases += cat("    <testcase", attribute("classname", suite), attribute("name", name), time(own),
                 ">", content, "</testcase>\n");
  }

  std::string totals() const {
    return cat(" tests=\"", tests, "\" failures=\"", failures, "\" errors=\"", errors,
               "\" skipped=\"", skipped, "\"", time(milliseconds));
  }

  static std::string time(int64_t amount) {
    return attribute("time", format_number(static_cast<double>(amount) / 1000));
  }
};

std::string properties_of(const MergedCase& entry) {
  const auto property = [](std::string_view name, const std::string& value) {
    return cat("<property", attribute("name", name), attribute("value", value), "/>");
  };
  std::string text = entry.planned ? property("shard", cat(entry.planned->shard + 1)) : "";
  if (const Attempt* attempt = entry.history.decisive(); attempt != nullptr && attempt->device())
    text += property("device", attempt->device().value_or(""));
  if (entry.history.is_flaky()) text += property("flaky", "true");
  if (entry.history.is_reused()) text += property("reused", "true");
  if (entry.change != Change::None) text += property(change_name(entry.change), "true");
  for (const std::string& verdict : entry.earlier_verdicts())
    text += property("rerun_after", verdict);
  return text.empty() ? "" : cat("<properties>", text, "</properties>");
}

std::string failure_text(const Attempt& attempt) {
  return cat(without_colours(attempt.outcome.output.value_or("")),
             "\nTo reproduce: ", attempt.command().value_or(""),
             attempt.folder() ? "\nIts folder: " : "", attempt.folder().value_or(""));
}

void add_case(JunitSuite& suite, const std::string& suite_name, const std::string& name,
              const MergedCase& entry) {
  const Attempt* decisive = entry.history.decisive();
  const Attempt attempt = decisive == nullptr ? Attempt() : *decisive;
  const Outcome& outcome = attempt.outcome;
  std::string content = properties_of(entry);
  if (entry.history.was_cut_off) {
    ++suite.skipped;
    return suite.add(suite_name, name, 0, content + element("skipped", "ctest stopped early"));
  }
  switch (entry.verdict()) {
    case FinalVerdict::Passed: break;
    case FinalVerdict::Xfailed:
    case FinalVerdict::Skipped:
      ++suite.skipped;
      content += element("skipped", outcome.note, without_colours(outcome.output.value_or("")));
      break;
    case FinalVerdict::Repeated:
    case FinalVerdict::Missing:
      ++suite.errors;
      content += element("error", attempt.lacks_result()
                                      ? outcome.note
                                      : cat("it was planned to run once, and has ",
                                            count_of(entry.history.counting.size(), "result")));
      break;
    case FinalVerdict::Failed:
      ++suite.failures;
      content += element("failure", outcome.note, failure_text(attempt));
      break;
  }
  // This is the element of Maven Surefire, which the readers that know of flaky tests look for.
  if (const Attempt* first = entry.history.flaky_failure()) {
    content += cat("<flakyFailure", attribute("message", first->outcome.note), " type=\"failure\">",
                   "<stackTrace>", xml_text(failure_text(*first)), "</stackTrace></flakyFailure>");
  }
  suite.add(suite_name, name, outcome.seconds.value_or(0), content);
}

void add_objection(JunitSuite& suite, const std::string& suite_name, const std::string& suffix,
                   const FailedCheck& failed) {
  // These three checks already show as the results of their cases.
  if (failed.check == Check::Failed || failed.check == Check::Missing ||
      failed.check == Check::Repeated)
    return;
  ++suite.errors;
  suite.add(suite_name, cat("gpu_sharding/", check_name(failed.check), suffix), 0,
            element("error", failed.message, join(failed.lines(failed.items.size()), "\n")));
}

}  // namespace

std::string junit_text(const Merged& merged) {
  const std::string own = "gpu_sharding";
  std::map<std::string, JunitSuite> suites;
  for (const FailedCheck& failed : merged.failed_checks())
    add_objection(suites[own], own, "", failed);
  for (const Lane& lane : merged.lanes) {
    // Some readers tell tests apart by their names alone, and would let one lane's pass hide
    // another's failure.
    const std::string suffix = merged.lanes.size() > 1 ? cat(" [", lane.name, "]") : "";
    for (const MergedCase& entry : lane.cases) {
      const std::string name = merged.in_lane(
          lane, entry.planned ? lane.roster.matrices[entry.planned->matrix].name : own);
      add_case(suites[name], name, cat(entry.name, suffix), entry);
    }
    const std::string name = merged.in_lane(lane, own);
    for (const std::string& sentence : retirements_of(lane))
      suites[name].output += cat("Retired: ", sentence, "\n");
    for (const FailedCheck& failed : lane.failed_checks)
      add_objection(suites[name], name, suffix, failed);
  }
  JunitSuite all;
  for (const auto& [name, suite] : suites) {
    if (suite.tests == 0 && suite.output.empty()) continue;
    all.cases += cat("  <testsuite", attribute("name", name), suite.totals(), ">\n", suite.cases,
                     suite.output.empty()
                         ? ""
                         : cat("    <system-out>", xml_text(suite.output), "</system-out>\n"),
                     "  </testsuite>\n");
    for (const auto count :
         {&JunitSuite::tests, &JunitSuite::failures, &JunitSuite::errors, &JunitSuite::skipped})
      all.*count += suite.*count;
    all.milliseconds += suite.milliseconds;
  }
  return cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", all.totals(), ">\n",
             all.cases, "</testsuites>\n");
}

}  // namespace gpu_sharding
