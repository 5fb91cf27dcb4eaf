#include "ctest/case_labels.h"

#include "plan/jobs.h"

namespace gpu_sharding {

CaseLabels::Match CaseLabels::of_enabled(const Case& current, const CasePlan& planned) {
  Traits traits{std::nullopt, planned.levels, planned.large, xfail_rule(current) != nullptr};
  if (!plan_.skip_of(planned)) traits.shard = planned.shard;
  const auto [entry, is_new] = enabled_.try_emplace(traits);
  if (is_new) entry->second = keep(labels_for(traits));
  return entry->second;
}

CaseLabels::Match CaseLabels::of_disabled(Skip skip) {
  const auto [entry, is_new] = disabled_.try_emplace(skip);
  if (!is_new) return entry->second;
  Strings labels = matrix_.options.labels;
  labels.insert(labels.begin(), skip_label(skip));
  return entry->second = keep(std::move(labels));
}

CaseLabels::Match CaseLabels::in_own_shards(const Case& current, const CasePlan& planned) {
  const Sharding& sharding = plan_.settings.sharding;
  Traits traits{sharding.chosen.value_or(0), planned.levels, planned.large,
                xfail_rule(current) != nullptr};
  const auto [entry, is_new] = in_own_shards_.try_emplace(traits);
  Match& match = entry->second;
  if (is_new) match = keep(labels_for(traits));
  if (!is_new || !filters_) return match;
  for (const uint32_t shard : sharding.own()) {
    traits.shard = shard;
    if (!filters_->matches_labels(labels_for(traits))) continue;
    matched_shards_.insert(shard);
    match.passes = true;
  }
  return match;
}

Strings CaseLabels::labels_for(const Traits& traits) const {
  const Settings& settings = plan_.settings;
  Strings labels;
  if (traits.shard) {
    labels = level_names(settings.levels, traits.levels);
    if (settings.sharding.labelled) labels.push_back(settings.sharding.label(*traits.shard));
  }
  if (traits.large) labels.emplace_back("large");
  if (traits.xfail) labels.emplace_back("xfail");
  labels.insert(labels.end(), matrix_.options.labels.begin(), matrix_.options.labels.end());
  return labels;
}

CaseLabels::Match CaseLabels::keep(Strings labels) {
  const Match match{static_cast<uint32_t>(lists_.size()),
                    !filters_ || filters_->matches_labels(labels)};
  lists_.push_back(std::move(labels));
  return match;
}

}  // namespace gpu_sharding
