#include "harness/catch2/report.h"

#include <utility>

#include "base/number.h"

namespace gpu_sharding {
namespace {

bool is_catch2_failure(const XmlElement& element) {
  return element.name == "Failure" || element.name == "Exception" ||
         element.name == "FatalErrorCondition" ||
         (element.name == "Expression" && element.attribute("success") != "true");
}

/// Version 2 has its cases in a `Group` within the root.
bool is_at_top_of_catch2_report(const XmlHandler::Path& path) {
  return path.size() == 2 || (path.size() == 3 && path[1].name == "Group");
}

}  // namespace

Catch2Report::Catch2Report(const Batch& batch) {
  for (const BatchMember& member : batch) {
    const Catch2Key key = Catch2Key::of(member.id);
    asked_.emplace(key.name, std::pair(key, member.id));
  }
}

Events Catch2Report::read(std::string_view piece) {
  scanner_.read(piece, *this);
  if (std::string told = narrator_.take(); !told.empty())
    events_.emplace_back(TextReported{std::move(told)});
  return std::exchange(events_, {});
}

Events Catch2Report::finish() {
  if (!has_begun_) return {};
  if (running_ && !has_met_signal_) {
    // At exit Catch2 frees the buffer to which it has redirected `std::cout`, which is then
    // flushed.
    return {FrameworkCutShort{"Catch2 can crash so if a case calls std::exit, but not std::_Exit"}};
  }
  if (!scanner_.is_whole() || running_ || !failed_assertions_) return {FrameworkCutShort{}};
  if (has_failed_namesake_) {
    // Catch2 exits with the number of failed assertions, or from 3.7.1 on with 42.
    finished_.excused_exit_codes = {static_cast<int>(std::min<int64_t>(*failed_assertions_, 255))};
    if (asked_.begin()->second.first.version > 2) finished_.excused_exit_codes.push_back(42);
  }
  return {std::move(finished_)};
}

void Catch2Report::open(const Path& path) {
  const XmlElement& element = path.back();
  if (path.size() == 1) has_begun_ = element.name == "Catch" || element.name == "Catch2TestRun";
  if (!has_begun_) return;
  narrator_.open(path);
  if (running_) {
    read_in_case(*running_, path);
  } else if (is_at_top_of_catch2_report(path) && element.name == "TestCase") {
    begin_case(path);
  } else if (is_at_top_of_catch2_report(path) && element.name == "OverallResults") {
    // Version 2 has two totals, and only the larger counts a `!shouldfail` case that passed.
    failed_assertions_ = std::max(failed_assertions_.value_or(0),
                                  parse_integer(element.attribute("failures")).value_or(0));
  }
}

void Catch2Report::text(const Path& path, std::string_view piece) {
  narrator_.text(path, piece);
}

void Catch2Report::close(const Path& path) {
  narrator_.close(path);
  if (!running_ || path.size() != running_->depth || !running_->outcome || has_met_signal_) return;
  const CaseEnded ended{running_->id, *running_->outcome, kLatestOffset};
  const std::string name = running_->name;
  const bool is_asked = ended.id != name;
  if (ended.outcome.verdict == Verdict::Failed && !is_asked) {
    has_failed_namesake_ = has_failed_namesake_ || has_any(asked_, [&](const auto& entry) {
                             return lower(entry.first) == lower(name);
                           });
  }
  if (ended.outcome.verdict == Verdict::Failed && !running_->has_failure)
    narrator_.say(running_->may_fail ? "FAILED: it should have failed"
                                     : "FAILED: it has no assertion");
  running_.reset();
  add(TextReported{cat("Case ", verdict_name(ended.outcome.verdict), ": ", name, "\n"), true});
  finished_.cases.push_back(ended);
  add(ended);
}

void Catch2Report::begin_case(const Path& path) {
  const std::string name = catch2_name(path.back().attribute("name"));
  const std::string tags = lower(path.back().attribute("tags"));
  const CaseId id = asked_id(name, path.back()).value_or(name);
  running_ = {id, name, path.size(),
              contains(tags, "[!mayfail]") || contains(tags, "[!shouldfail]")};
  add(CaseBegan{id, kLatestOffset});
  add(TextReported{cat("Case: ", name, "\n"), true});
}

void Catch2Report::read_in_case(RunningCase& running, const Path& path) {
  const XmlElement& element = path.back();
  if (element.name == "FatalErrorCondition") has_met_signal_ = true;
  if (is_catch2_failure(element) && !std::exchange(running.has_failure, true))
    add(AssertionFailed{});
  if (element.name != "OverallResult" || path.size() != running.depth + 1) return;
  Verdict verdict = Verdict::Passed;
  if (element.attribute("success") != "true") {
    verdict = Verdict::Failed;
  } else if (running.may_fail && running.has_failure) {
    verdict = Verdict::Xfailed;
  } else if (parse_integer(element.attribute("skips")).value_or(0) > 0) {
    verdict = Verdict::Skipped;
  }
  running.outcome = {verdict, "", parse_float(element.attribute("durationInSeconds"))};
}

/// Adds an event after the text that has been told so far.
void Catch2Report::add(Event event) {
  if (std::string told = narrator_.take(); !told.empty())
    events_.emplace_back(TextReported{std::move(told)});
  events_.push_back(std::move(event));
}

std::optional<CaseId> Catch2Report::asked_id(const std::string& name,
                                             const XmlElement& element) const {
  const std::string tags = catch2_name(element.attribute("tags"));
  const std::string place = catch2_place(element.attribute("filename"), element.attribute("line"));
  for (auto [entry, end] = asked_.equal_range(name); entry != end; ++entry) {
    const auto& [key, id] = entry->second;
    if (key.tags.value_or(tags) == tags && key.place.value_or(place) == place) return id;
  }
  return std::nullopt;
}

}  // namespace gpu_sharding
