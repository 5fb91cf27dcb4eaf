#include "results/across_lanes.h"

#include "base/number.h"

namespace gpu_sharding {
namespace {

/// Returns text such as `A100, H100 and T4`. A build that every lane has is left out.
std::string lanes_text(const std::vector<const Lane*>& some, const Merged& merged) {
  const bool has_one_build = has_only(
      merged.lanes, [&](const Lane& lane) { return lane.starts.build == some[0]->starts.build; });
  Strings names;
  for (const Lane* lane : some) names.push_back(has_one_build ? lane->starts.kind() : lane->name);
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : cat(join(names, ", "), " and ", last);
}

std::set<std::string_view> failed_names(const FailureGroup& group) {
  std::set<std::string_view> names;
  for (const CaseInLane& failure : group.failures) names.insert(failure.entry->name);
  return names;
}

FailureGroups joined_groups(const Merged& merged) {
  using Likeness = std::tuple<std::string, std::optional<std::string>, std::set<std::string_view>>;
  std::map<Likeness, size_t> positions;
  FailureGroups groups;
  for (const Lane& lane : merged.lanes) {
    for (FailureGroup& group : group_failures(lane)) {
      Likeness likeness{group.matrix, group.condition, {}};
      if (!group.condition) std::get<2>(likeness) = failed_names(group);
      const auto [known, is_new] = positions.try_emplace(std::move(likeness), groups.size());
      if (is_new || has(groups[known->second].lanes, &lane)) {
        groups.push_back(std::move(group));
        continue;
      }
      FailureGroup& joint = groups[known->second];
      joint.lanes.push_back(&lane);
      joint.cases += group.cases;
      joint.failures.insert(joint.failures.end(), group.failures.begin(), group.failures.end());
      // A remark on one lane's hosts is not true of several lanes. One on a condition's limits is.
      const auto is_one_lanes = [&](const std::string& remark) {
        return !group.condition && !has(group.remarks, remark);
      };
      Strings& remarks = joint.remarks;
      erase_where(remarks, is_one_lanes);
      for (const std::string& remark : group.condition ? group.remarks : Strings()) {
        if (!has(remarks, remark)) remarks.push_back(remark);
      }
    }
  }
  return groups;
}

/// A lane with few results may be unable to show a pattern by itself. Its failures that have none
/// join a pattern of other lanes if they are all among that pattern's, and none of those passed.
void lend_patterns(FailureGroups& groups, const Merged& merged,
                   const std::vector<NameIndex>& indexes) {
  for (FailureGroup& pattern : groups) {
    if (!pattern.condition) continue;
    const auto names = failed_names(pattern);
    const auto is_named = [&](const CaseInLane& own) { return names.count(own.entry->name) != 0; };
    const auto passes_some = [&](const Lane* lane) {
      return has_any(names, [&](std::string_view name) {
        const auto at = indexes[static_cast<size_t>(lane - merged.lanes.data())].find(name);
        return at && lane->cases[*at].verdict() == FinalVerdict::Passed;
      });
    };
    for (FailureGroup& rest : groups) {
      if (rest.condition || rest.matrix != pattern.matrix || rest.failures.empty() ||
          !has_only(rest.failures, is_named) || has_any(rest.lanes, passes_some) ||
          has_any(rest.lanes, [&](const Lane* lane) { return has(pattern.lanes, lane); }))
        continue;
      pattern.cases += rest.failures.size();
      pattern.failures.insert(pattern.failures.end(), rest.failures.begin(), rest.failures.end());
      pattern.lanes.insert(pattern.lanes.end(), rest.lanes.begin(), rest.lanes.end());
      rest.failures.clear();
    }
    sort_by(pattern.lanes, std::less<>());
  }
  erase_where(groups, [](const FailureGroup& group) { return group.failures.empty(); });
}

/// Returns words such as `they passed`, or `6 did not run, 3 passed`, for these cases in the lane.
std::string outcome_in(const Lane& lane, const NameIndex& positions,
                       const std::set<std::string_view>& names) {
  constexpr std::array<const char*, kFinalVerdicts> kWords = {
      "passed", "failed as expected", "skipped", "ran twice", "left no result", "failed"};
  std::map<std::string_view, size_t> counts;
  for (const std::string_view name : names) {
    const auto at = positions.find(name);
    ++counts[at ? kWords[static_cast<size_t>(lane.cases[*at].verdict())] : "did not run"];
  }
  if (counts.size() == 1) return cat(names.size() == 1 ? "it " : "they ", counts.begin()->first);
  Strings parts;
  for (const auto& [words, count] : counts) parts.push_back(cat(with_commas(count), " ", words));
  return join(parts, ", ");
}

/// Naming a lane suggests that the others are healthy, so this says what is known of them.
void remark_on_other_lanes(FailureGroup& group, const Merged& merged,
                           const std::vector<NameIndex>& indexes) {
  if (group.lanes.size() == merged.lanes.size()) {
    group.remarks.emplace_back("in every lane");
    return;
  }
  group.place = lanes_text(group.lanes, merged);
  const auto names = failed_names(group);
  std::map<std::string, std::vector<const Lane*>> alike;
  for (size_t at = 0; at < merged.lanes.size(); ++at) {
    const Lane& lane = merged.lanes[at];
    if (!has(group.lanes, &lane)) alike[outcome_in(lane, indexes[at], names)].push_back(&lane);
  }
  for (const auto& [outcome, lanes] : alike)
    group.remarks.push_back(cat(lanes.size() > 1 && is_digit(outcome[0]) ? "on each of " : "on ",
                                lanes_text(lanes, merged), ", ", outcome));
}

std::string remark_on_baseline(const FailureGroup& group) {
  const size_t old = group.count(Change::Old);
  if (old == 0) return "new since the baseline";
  if (old == group.failures.size()) return "old: as in the baseline";
  return cat(with_commas(group.failures.size() - old), " new since the baseline, and ",
             with_commas(old), " old");
}

}  // namespace

FailureGroups group_failures(const Merged& merged) {
  FailureGroups groups = joined_groups(merged);
  std::vector<NameIndex> indexes;
  if (merged.lanes.size() > 1 && !groups.empty()) {
    for (const Lane& lane : merged.lanes) indexes.push_back(lane.index());
    lend_patterns(groups, merged, indexes);
  }
  for (FailureGroup& group : groups) {
    if (merged.has_baseline()) group.remarks.push_back(remark_on_baseline(group));
    if (!indexes.empty()) remark_on_other_lanes(group, merged, indexes);
  }
  const auto rank = [](const FailureGroup& group) {
    return std::tuple(group.count(Change::New) > 0, group.condition.has_value(),
                      group.failures.size());
  };
  sort_by(groups, [&](const FailureGroup& a, const FailureGroup& b) { return rank(a) > rank(b); });
  return groups;
}

}  // namespace gpu_sharding
