#include "harness/gtest/reader.h"

#include <array>

#include "base/number.h"
#include "base/unicode.h"
#include "harness/gtest/report.h"
#include "os/descriptor.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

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
    add_to_line(piece.substr(0, end));
    ++offset_;
    if (ends_with(line_, ": Failure")) events.emplace_back(AssertionFailed{});
    // Every other marker has a bracket, and most lines have none.
    if (contains(line_, "[")) read_line(events);
    line_offset_ = offset_;
    line_.clear();
  }
  add_to_line(piece);
  return events;
}

/// A marker is near a line's start, or near its end if it follows output without a line end. So
/// the middle of a long line is dropped.
void GtestReader::add_to_line(std::string_view text) {
  constexpr size_t kKeptAtEachEnd = kLongestLookBack;
  offset_ += text.size();
  line_ += text;
  if (line_.size() > 4 * kKeptAtEachEnd)
    line_.replace(kKeptAtEachEnd, line_.size() - 2 * kKeptAtEachEnd, "...");
}

void GtestReader::read_line(Events& events) {
  line_ = repaired_utf8(line_);
  if (!running_) {
    read_between_cases(line_, events);
  } else if (auto outcome = printed_outcome(*running_, line_)) {
    events.emplace_back(CaseEnded{std::move(*running_), std::move(*outcome), offset_});
    running_.reset();
  }
}

void GtestReader::read_between_cases(std::string_view line, Events& events) {
  auto suite = after(line, "[  FAILED  ] ");
  if (suite && strip_suffix(*suite, ": SetUpTestSuite or TearDownTestSuite")) {
    const std::string prefix = cat(*suite, ".");
    for (size_t i = 0; i < batch_.size(); ++i) {
      if (in_failed_suite_[i] || !starts_with(batch_[i].id, prefix)) continue;
      in_failed_suite_[i] = true;
      events.emplace_back(GroupFailed{batch_[i].id});
    }
  }
  if (const auto id = after(line, "[ RUN      ] ")) {
    running_ = *id;
    events.emplace_back(CaseBegan{*running_, line_offset_});
  }
}

Events GtestReader::finish() {
  GtestReportReader report;
  os::read_in_pieces(files_.report, [&](std::string_view piece) { report.read(piece); });
  Events events;
  if (auto finished = report.finish()) {
    // A program that ignores the flag file runs nothing. That is no account of the batch, whose
    // halves may fit on the command line.
    const bool has_ignored_flags = finished->cases.empty() && os::is_file(files_.flags);
    if (!has_ignored_flags) events.emplace_back(std::move(*finished));
  } else if (os::is_file(files_.unfinished) || os::is_file(files_.report)) {
    events.emplace_back(FrameworkCutShort{});
  }
  return events;
}

}  // namespace gpu_sharding
