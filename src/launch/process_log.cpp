#include "launch/process_log.h"

#include <utility>

namespace gpu_sharding {
namespace {

/// A case that has ended can still be failed, as by its suite's tear-down, and its record should
/// then have its output. Once the excerpts add up to this, those of later cases are dropped.
constexpr size_t kMostExcerptBytes = 16U << 20U;
/// A program may repeat cases, or run some that were not asked for. One that prints events without
/// end must still meet the time limit, so only this many more than the batch's own are progress.
constexpr size_t kMostExtraEvents = 1'000'000;

}  // namespace

ProcessLog::ProcessLog(const Job& job, const Batch& batch, std::unique_ptr<EventReader> reader,
                       CaseListener on_case_end)
    : reader_(std::move(reader)),
      on_case_end_(std::move(on_case_end)),
      search_(job),
      running_search_(job),
      outside_search_(job) {
  for (size_t i = 0; i < batch.size(); ++i) cases_.emplace(batch[i].id, CaseLog{i});
}

bool ProcessLog::add_output(std::string_view piece) {
  keep_text(piece);
  has_printed_half_line_ = !ends_with(window_, "\n");
  const size_t events_before = case_events_;
  for (const Event& event : reader_->read(piece)) apply(event);
  read_up_to(kLatestOffset);
  return has_made_progress(events_before);
}

bool ProcessLog::follow_report(const Sink& show) {
  const size_t events_before = case_events_;
  reader_->follow_report([&](const Event& event) {
    if (spoilt_from_) return;
    if (const auto* reported = std::get_if<TextReported>(&event)) {
      if (std::exchange(has_printed_half_line_, false)) add_reported_text("\n", show);
      if (reported->is_caption) return add_caption(reported->text, show);
      add_reported_text(reported->text, show);
    } else {
      apply(event);
    }
  });
  return has_made_progress(events_before);
}

void ProcessLog::finish(const Sink& show) {
  follow_report(show);
  for (const Event& event : reader_->finish()) apply(event);
  keep_running_output();
  end_stretch_outside();
  output_ = {search_.finish(), excerpt_.text()};
}

void ProcessLog::keep_text(std::string_view text) {
  search_.add(text);
  excerpt_.add(text);
  if (window_.size() > 2 * kLongestLookBack) {
    window_offset_ += window_.size() - kLongestLookBack;
    window_.erase(0, window_.size() - kLongestLookBack);
  }
  window_ += text;
}

void ProcessLog::add_reported_text(std::string_view text, const Sink& show) {
  if (show) show(text);
  keep_text(text);
  read_up_to(kLatestOffset);
}

void ProcessLog::add_caption(std::string_view text, const Sink& show) {
  if (show) show(text);
  excerpt_.add(text);
  if (running_) running_excerpt_.add(text);
}

bool ProcessLog::has_made_progress(size_t events_before) const {
  return case_events_ > events_before && events_before < 2 * cases_.size() + kMostExtraEvents;
}

void ProcessLog::apply(const Event& event) {
  if (const auto* began = std::get_if<CaseBegan>(&event)) {
    begin_case(*began);
  } else if (const auto* ended = std::get_if<CaseEnded>(&event)) {
    end_case(*ended);
  } else if (const auto* failed = std::get_if<GroupFailed>(&event)) {
    has_failed_group_ = true;
    if (CaseLog* log = find(failed->id)) log->in_failed_group = true;
  } else if (std::holds_alternative<AssertionFailed>(event) && spoilt_from_) {
    has_gone_wrong_outside_ = true;
  } else if (std::holds_alternative<AssertionFailed>(event)) {
    (running_ ? has_running_failed_ : has_failed_outside_) = true;
  } else if (const auto* cut_short = std::get_if<FrameworkCutShort>(&event)) {
    cut_short_ = *cut_short;
  } else if (const auto* finished = std::get_if<FrameworkFinished>(&event)) {
    take_account(*finished);
  }
}

void ProcessLog::take_account(const FrameworkFinished& finished) {
  is_complete_ = true;
  excused_exit_codes_ = finished.excused_exit_codes;
  failed_other_.reset();
  // The account tells only of the last round, so a failure that was seen stays.
  for (auto& [id, log] : cases_) {
    if (log.outcome && log.outcome->verdict != Verdict::Failed) log.outcome.reset();
  }
  bool has_failed = false;
  for (const CaseEnded& reported : finished.cases) {
    CaseLog* log = find(reported.id);
    if (log != nullptr && log->is_spoilt) continue;
    // Of a process that does not say where it is, only the account's order tells what came after.
    const bool is_after_failure = has_failed && log != nullptr && !log->output && !log->outcome;
    if (is_after_failure) log->is_spoilt = true;
    if (!is_after_failure) keep_worse(reported);
    has_failed = has_failed || (log != nullptr && reported.outcome.verdict == Verdict::Failed);
  }
}

void ProcessLog::distrust_skips() {
  for (auto& [id, log] : cases_) {
    const bool has_skipped = log.outcome && log.outcome->verdict == Verdict::Skipped;
    if (has_skipped && !log.in_failed_group && (has_failed_aside() || !log.output))
      log.is_spoilt = true;
  }
}

void ProcessLog::begin_case(const CaseBegan& began) {
  if (spoilt_from_) return;
  if (!running_) {
    read_up_to(began.offset);
    end_stretch_outside();
  }
  if (const CaseLog* log = find(began.id); has_seen_failure_ && log != nullptr && !log->outcome) {
    spoilt_from_ = began.offset;
    running_.reset();
    for (auto& [id, own] : cases_) own.is_spoilt = !own.outcome;
    return;
  }
  ++case_events_;
  running_ = began.id;
  has_running_failed_ = false;
  running_search_.restart();
  running_excerpt_ = {};
  read_offset_ = std::clamp(began.offset, window_offset_, window_offset_ + window_.size());
}

void ProcessLog::end_case(const CaseEnded& ended) {
  if (spoilt_from_) {
    has_run_spoilt_case_ = has_run_spoilt_case_ || ended.outcome.verdict != Verdict::Skipped;
    return;
  }
  ++case_events_;
  read_up_to(ended.offset);
  keep_running_output();
  running_.reset();
  CaseLog* log = find(ended.id);
  const bool is_first_end = log != nullptr && !log->outcome;
  keep_worse(ended);
  if (log == nullptr) return;
  if (!is_first_end && ended.outcome.verdict == Verdict::Failed) has_failed_later_ = true;
  if (is_first_end && on_case_end_ && on_case_end_(log->index)) has_seen_failure_ = true;
  if (!log->output || !log->output->excerpt) return;
  excerpt_bytes_ += log->output->excerpt->size();
  if (excerpt_bytes_ > kMostExcerptBytes) log->output->excerpt.reset();
}

void ProcessLog::read_up_to(size_t offset) {
  offset = std::min(offset, window_offset_ + window_.size());
  if (offset <= read_offset_) return;
  const auto text =
      std::string_view(window_).substr(read_offset_ - window_offset_, offset - read_offset_);
  (running_ ? running_search_ : outside_search_).add(text);
  if (running_) running_excerpt_.add(text);
  read_offset_ = offset;
}

void ProcessLog::end_stretch_outside() {
  PatternsFound found = outside_search_.finish();
  outside_search_.restart();
  if (!found.fail && !found.fail_expression) return;
  has_gone_wrong_outside_ = true;
  if (case_events_ > 0 && !has_seen_failure_ && !stray_match_) stray_match_ = std::move(found);
}

/// Two cases can have one id, and then the worse output of the two counts.
void ProcessLog::keep_running_output() {
  CaseLog* log = running_ ? find(*running_) : nullptr;
  if (log == nullptr) return;
  PatternsFound found = running_search_.finish();
  if (log->output) {
    const PatternsFound& earlier = log->output->found;
    found = {found.pass && earlier.pass, found.fail || earlier.fail, found.xfail || earlier.xfail,
             found.fail_expression ? found.fail_expression : earlier.fail_expression,
             found.skip && earlier.skip};
  }
  log->output = {std::move(found), running_excerpt_.text()};
}

/// Two cases can have one id, and then a failure of either counts.
void ProcessLog::keep_worse(const CaseEnded& ended) {
  CaseLog* log = find(ended.id);
  const bool has_failed = ended.outcome.verdict == Verdict::Failed;
  if (log != nullptr && (!log->outcome || has_failed)) log->outcome = ended.outcome;
  if (log == nullptr && has_failed && !failed_other_) failed_other_ = ended.id;
}

ProcessLog::CaseLog* ProcessLog::find(const CaseId& id) {
  const auto found = cases_.find(id);
  return found == cases_.end() ? nullptr : &found->second;
}

std::string ProcessLog::hint_for(const os::Ending& ending) const {
  const auto* signalled = std::get_if<os::Signalled>(&ending);
  const bool has_crashed = signalled != nullptr && signalled->signal != "SIGKILL";
  if (!has_crashed || !cut_short_ || cut_short_->hint_for_crash.empty()) return "";
  return ". " + cut_short_->hint_for_crash;
}

bool ProcessLog::has_failed_case() const {
  return failed_other_ || has_any(cases_, [](const auto& entry) {
           const auto& outcome = entry.second.outcome;
           return outcome && outcome->verdict == Verdict::Failed;
         });
}

bool ProcessLog::excuses(const os::Ending& ending) const {
  const auto* exited = std::get_if<os::Exited>(&ending);
  return exited != nullptr && has(excused_exit_codes_, exited->code);
}

std::string ProcessLog::blame_on_other_case() const {
  const bool ended_in_other = !is_complete_ && running_ && cases_.count(*running_) == 0;
  const std::optional<CaseId>& other = ended_in_other ? running_ : failed_other_;
  if (!other) return "";
  if (other->empty()) return "; a global set-up or tear-down has failed";
  return cat("; it also ran ", quote(*other), ", which was not asked for and ",
             ended_in_other ? "never ended" : "failed",
             ". Either main() replaces the filter, or no filter tells the names apart");
}

const Outcome* ProcessLog::outcome_of(const CaseId& id) const {
  const auto& outcome = cases_.at(id).outcome;
  return outcome ? &*outcome : nullptr;
}

const OutputDigest* ProcessLog::output_of(const CaseId& id) const {
  const auto& output = cases_.at(id).output;
  return output ? &*output : nullptr;
}

}  // namespace gpu_sharding
