#include "harness/gtest/report.h"

#include <utility>

#include "base/json.h"
#include "base/number.h"
#include "base/unicode.h"
#include "harness/gtest/text.h"

namespace gpu_sharding {
namespace {

std::string unescaped(const std::string& written) {
  std::string text = repaired_utf8(written);
  if (!contains(text, "\\")) return text;
  return gtest_string(Json::parse(cat("\"", text, "\"")).string(), has_only_escaped_bytes(written));
}

}  // namespace

void GtestReportReader::read(std::string_view piece) {
  for (const char c : piece) {
    if (is_malformed_) return;
    if (string_) {
      read_in_string(c);
    } else if (!is_space(c)) {
      read_outside_string(c);
    }
  }
}

std::optional<FrameworkFinished> GtestReportReader::finish() {
  if (!has_ended_ || is_malformed_) return std::nullopt;
  return std::move(finished_);
}

/// A case is an object in a suite's array, and a suite is an object in the whole's array.
bool GtestReportReader::is_in_case() const {
  return open_ == "{[{[{";
}

void GtestReportReader::read_in_string(char c) {
  constexpr size_t kLongestKept = 1U << 20U;
  if (c == '"' && !after_backslash_) return end_string();
  after_backslash_ = c == '\\' && !after_backslash_;
  if (string_ && string_->size() < kLongestKept) *string_ += c;
}

void GtestReportReader::read_outside_string(char c) {
  constexpr size_t kDeepest = 100;
  if (has_ended_ || (open_.empty() && c != '{') || open_.size() > kDeepest) {
    is_malformed_ = true;
  } else if (c == '"') {
    string_.emplace();
  } else if (c == '{' || c == '[') {
    if (is_in_case() && key_ == "failures") case_.has_failures = true;
    open_ += c;
    after_colon_ = false;
  } else if (c == '}' || c == ']') {
    if (is_in_case()) end_case();
    if (open_.back() != (c == '}' ? '{' : '[')) is_malformed_ = true;
    open_.pop_back();
    has_ended_ = open_.empty();
  } else if (c == ':' || c == ',') {
    after_colon_ = c == ':';
  }
}

void GtestReportReader::end_string() {
  static const Strings wanted = {"name", "status", "result", "timestamp", "time", "classname"};
  std::string text = std::exchange(string_, std::nullopt).value_or("");
  if (!is_in_case()) return;
  if (!after_colon_) {
    key_ = std::move(text);
  } else if (has(wanted, key_) && case_.members.count("classname") == 0) {
    case_.members.emplace(key_, std::move(text));
  }
}

void GtestReportReader::end_case() {
  ReportedCase reported = std::exchange(case_, {});
  auto& members = reported.members;
  Outcome outcome{Verdict::Passed, "", parse_float(replace_all(members["time"], "s", ""))};
  // After a global set-up that skips, the cases are called complete, but started at time zero.
  const bool never_started = starts_with(members["timestamp"], "1970-01-01") ||
                             starts_with(members["timestamp"], "1969-12-31");
  if (reported.has_failures) {
    outcome.verdict = Verdict::Failed;
  } else if (members["result"] == "SKIPPED") {
    outcome.verdict = Verdict::Skipped;
  } else if (members["status"] != "RUN" || never_started) {
    return;
  }
  try {
    const std::string id = cat(unescaped(members["classname"]), ".", unescaped(members["name"]));
    // A failure outside any suite is reported as a case without a name.
    finished_.cases.push_back({id == "." ? "" : id, outcome});
  } catch (const Error&) {
    is_malformed_ = true;
  }
}

}  // namespace gpu_sharding
