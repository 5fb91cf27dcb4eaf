#include "launch/process_log.h"

namespace gpu_sharding {

bool ProcessLog::add_output(std::string_view piece) {
  output_ += piece;
  return apply(reader_->read(piece));
}

void ProcessLog::finish() {
  apply(reader_->finish());
}

bool ProcessLog::apply(Events events) {
  bool made_progress = false;
  for (Event& event : events) {
    if (const auto* began = std::get_if<CaseBegan>(&event)) {
      running_ = began->id;
      spans_[began->id] = {began->offset, std::string::npos};
      made_progress = true;
    } else if (auto* ended = std::get_if<CaseEnded>(&event)) {
      running_.reset();
      spans_[ended->id].end = ended->offset;
      keep_worse(std::move(*ended));
      made_progress = true;
    } else if (const auto* failed = std::get_if<GroupFailed>(&event)) {
      in_failed_groups_.insert(failed->id);
    } else {
      is_complete_ = true;
      outcomes_.clear();
      for (CaseEnded& reported : std::get<FrameworkFinished>(event).cases)
        keep_worse(std::move(reported));
    }
  }
  return made_progress;
}

/// Two cases can have one id, and then a failure of either counts.
void ProcessLog::keep_worse(CaseEnded ended) {
  const auto [kept, is_new] = outcomes_.try_emplace(std::move(ended.id), ended.outcome);
  if (!is_new && ended.outcome.verdict == Verdict::Failed) kept->second = std::move(ended.outcome);
}

const Outcome* ProcessLog::outcome_of(const CaseId& id) const {
  const auto found = outcomes_.find(id);
  return found == outcomes_.end() ? nullptr : &found->second;
}

std::optional<std::string_view> ProcessLog::output_of(const CaseId& id) const {
  const auto found = spans_.find(id);
  if (found == spans_.end()) return std::nullopt;
  const auto [begin, end] = found->second;
  return std::string_view(output_).substr(begin, end - begin);
}

}  // namespace gpu_sharding
