#include "report/page_texts.h"

#include "report/wording.h"

namespace gpu_sharding {
namespace {

bool has_texts(const MergedCase& entry) {
  const Attempt* last = entry.history.decisive();
  return last != nullptr &&
         (!last->outcome.note.empty() || last->outcome.output || entry.history.is_flaky());
}

/// They are in the order of `PageTexts::Positions`.
Strings whole_texts(const MergedCase& entry) {
  const Attempt& last = *entry.history.decisive();
  const Attempt* flaky = entry.history.flaky_failure();
  const Attempt& failure = flaky == nullptr ? last : *flaky;
  return {last.outcome.note, without_colours(failure.outcome.output.value_or("")),
          failure.command().value_or(""), failure.folder().value_or(""),
          flaky == nullptr ? "" : flaky->outcome.note};
}

Strings brief_texts(const Strings& whole) {
  constexpr size_t kLongestBrief = 100;
  const auto brief = [&](size_t at) { return clipped(first_line(trim(whole[at])), kLongestBrief); };
  return {brief(0), brief(1), "", "", brief(4)};
}

std::vector<const MergedCase*> in_order_of_interest(const Merged& merged,
                                                    const FailureGroups& groups) {
  std::array<std::vector<const MergedCase*>, 4> ranks;
  for (const FailureGroup& group : groups) ranks[0].push_back(group.quickest().entry);
  for (const Lane& lane : merged.lanes) {
    for (const MergedCase& entry : lane.cases) {
      if (!has_texts(entry)) continue;
      const bool is_news = entry.change == Change::New || entry.history.is_flaky();
      ranks[is_news ? 1 : entry.verdict() == FinalVerdict::Failed ? 2 : 3].push_back(&entry);
    }
  }
  for (size_t rank = 1; rank < ranks.size(); ++rank)
    ranks[0].insert(ranks[0].end(), ranks[rank].begin(), ranks[rank].end());
  return ranks[0];
}

}  // namespace

std::string script_json(const Json& json) {
  return replace_all(json.dump(), "<", "\\u003c");
}

PageTexts::PageTexts(const Merged& merged, const FailureGroups& groups, size_t room) {
  const auto cases = in_order_of_interest(merged, groups);
  const auto fill = [&](Extent extent, size_t limit) {
    for (const MergedCase* entry : cases) {
      if (!add(*entry, extent, limit)) break;
    }
  };
  fill(Extent::Whole, room / 8);
  fill(Extent::Brief, room);
  fill(Extent::Whole, room);
}

PageTexts::Kept PageTexts::of(const MergedCase& entry) const {
  const auto found = kept_.find(&entry);
  return found == kept_.end() ? Kept{{}, !has_texts(entry)} : found->second;
}

bool PageTexts::add(const MergedCase& entry, Extent extent, size_t limit) {
  constexpr size_t kBytesOfPositions = 24;
  const auto known = kept_.find(&entry);
  if (known != kept_.end() && (known->second.is_whole || extent == Extent::Brief)) return true;
  const Strings whole = whole_texts(entry);
  Strings texts = extent == Extent::Whole ? whole : brief_texts(whole);
  Kept kept{{}, texts == whole};
  size_t cost = kBytesOfPositions;
  for (std::string& text : texts) {
    text = script_json(text);
    if (positions_.count(text) == 0) cost += text.size() + 2;
  }
  if (size_ + cost > limit) return false;
  size_ += cost;
  for (size_t at = 0; at < texts.size(); ++at) {
    const auto [position, is_new] = positions_.try_emplace(texts[at], table_.size());
    if (is_new) table_.push_back(std::move(texts[at]));
    kept.positions[at] = position->second;
  }
  kept_[&entry] = kept;
  return true;
}

}  // namespace gpu_sharding
