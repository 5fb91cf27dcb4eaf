#include "harness/gtest/reader.h"

#include <array>

#include "base/json.h"
#include "base/number.h"
#include "base/unicode.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Returns nothing for a case of the report that did not run.
std::optional<Outcome> reported_outcome(const Json& test) {
  const auto text = [&](const char* key) { return test.find_string(key).value_or(""); };
  const auto seconds = parse_float(replace_all(text("time"), "s", ""));
  if (test.find("failures") != nullptr) return Outcome{Verdict::Failed, "", seconds};
  if (text("result") == "SKIPPED") return Outcome{Verdict::Skipped, "", seconds};
  // After a global set-up that skips, the cases are called complete, but started at time zero.
  const bool never_started =
      starts_with(text("timestamp"), "1970-01-01") || starts_with(text("timestamp"), "1969-12-31");
  if (text("status") != "RUN" || never_started) return std::nullopt;
  return Outcome{Verdict::Passed, "", seconds};
}

/// Returns what follows the marker, which may come after output that lacks its own line end.
std::optional<std::string_view> after(std::string_view line, std::string_view marker) {
  const size_t at = line.rfind(marker);
  return at == std::string_view::npos ? std::nullopt
                                      : std::optional(line.substr(at + marker.size()));
}

/// Returns how the case ended, if this is its last line.
std::optional<Outcome> printed_outcome(const CaseId& id, std::string_view line) {
  constexpr std::array<std::pair<std::string_view, Verdict>, 3> kEndings = {
      {{"[       OK ] ", Verdict::Passed},
       {"[  FAILED  ] ", Verdict::Failed},
       {"[  SKIPPED ] ", Verdict::Skipped}}};
  for (const auto& [marker, verdict] : kEndings) {
    auto rest = after(line, marker);
    if (!rest || !strip_prefix(*rest, id) || !(rest->empty() || contains(" ,", rest->substr(0, 1))))
      continue;
    const auto milliseconds =
        strip_suffix(*rest, " ms)") ? parse_float(after(*rest, "(").value_or("")) : std::nullopt;
    return Outcome{verdict, "", milliseconds ? std::optional(*milliseconds / 1000) : std::nullopt};
  }
  return std::nullopt;
}

}  // namespace

Events GtestReader::read(std::string_view piece) {
  Events events;
  for (size_t end = 0; (end = piece.find('\n')) != std::string_view::npos;
       piece.remove_prefix(end + 1)) {
    line_ += piece.substr(0, end);
    const size_t next_offset = line_offset_ + line_.size() + 1;
    if (!running_) {
      read_between_cases(line_, events);
    } else if (auto outcome = printed_outcome(*running_, line_)) {
      events.emplace_back(CaseEnded{std::move(*running_), std::move(*outcome), next_offset});
      running_.reset();
    }
    line_offset_ = next_offset;
    line_.clear();
  }
  line_ += piece;
  return events;
}

void GtestReader::read_between_cases(std::string_view line, Events& events) {
  auto suite = after(line, "[  FAILED  ] ");
  if (suite && strip_suffix(*suite, ": SetUpTestSuite or TearDownTestSuite")) {
    for (const BatchMember& member : batch_) {
      if (starts_with(member.id, cat(*suite, "."))) events.emplace_back(GroupFailed{member.id});
    }
  }
  if (const auto id = after(line, "[ RUN      ] ")) {
    running_ = *id;
    events.emplace_back(CaseBegan{*running_, line_offset_});
  }
}

Events GtestReader::finish() {
  FrameworkFinished finished;
  try {
    const Json report = Json::parse(repaired_utf8(os::read_file(report_file_)));
    for (const Json& suite : report.at("testsuites").array()) {
      for (const Json& test : suite.at("testsuite").array()) {
        if (auto outcome = reported_outcome(test))
          finished.cases.push_back(
              {cat(suite.at("name").string(), ".", test.at("name").string()), std::move(*outcome)});
      }
    }
  } catch (const Error&) {
    return {};  // The process did not get to write its report.
  }
  Events events;
  events.emplace_back(std::move(finished));
  return events;
}

}  // namespace gpu_sharding
