#include "results/failures.h"

#include <cmath>

#include "base/number.h"
#include "results/patterns.h"

namespace gpu_sharding {
namespace {

using Cases = std::vector<const MergedCase*>;

struct Judged {
  Cases cases;
  std::vector<Observation> observed;
};

/// Returns a term such as `m == 64` for each value that all these failures have, and that some
/// other case lacks.
Strings shared_values(const Roster::Matrix& matrix, const Cases& failures, const Cases& all) {
  Strings terms;
  for (const Roster::Parameter& parameter : matrix.parameters) {
    const auto value_of = [&](const MergedCase* entry) -> const std::string& {
      return parameter.values[matrix.row_of(entry->planned->index, parameter.axis)];
    };
    const auto has_it = [&](const MergedCase* entry) {
      return value_of(entry) == value_of(failures[0]);
    };
    if (std::all_of(failures.begin(), failures.end(), has_it) &&
        !std::all_of(all.begin(), all.end(), has_it))
      terms.push_back(cat(parameter.name, " == ", value_of(failures[0])));
  }
  return terms;
}

std::string host_of(const MergedCase* entry) {
  return entry->history.decisive()->start->host;
}

std::string gpu_of(const MergedCase* entry) {
  const auto& visible = entry->history.decisive()->visible();
  return visible ? cat("GPU ", *visible, " of ", host_of(entry)) : host_of(entry);
}

/// Returns a remark if one GPU, or else one host, ran all these failures, and chance is unlikely to
/// explain that.
///
/// This is a significance test. The first failure picks the place. If that place ran a share p of
/// the cases, then n - 1 further independent failures all land there with probability p^(n - 1).
/// The remark is made if that is at most `kChance`, so a single failure never gets one.
std::optional<std::string> shared_place(const Cases& failures, const Cases& all) {
  constexpr double kChance = 0.01;
  for (const auto place_of : {gpu_of, host_of}) {
    const std::string place = place_of(failures[0]);
    const auto is_there = [&](const MergedCase* entry) { return place_of(entry) == place; };
    if (!std::all_of(failures.begin(), failures.end(), is_there)) continue;
    const auto there = static_cast<size_t>(std::count_if(all.begin(), all.end(), is_there));
    const double share = static_cast<double>(there) / static_cast<double>(all.size());
    if (std::pow(share, static_cast<double>(failures.size() - 1)) > kChance) continue;
    return cat("all ran on ", place, ", which ran ", with_commas(there), " of the ",
               count_of(all.size(), "case"));
  }
  return std::nullopt;
}

/// Adds a group for each pattern among one matrix's failures, and one for the failures that no
/// pattern covers.
void add_groups(std::vector<FailureGroup>& groups, const Roster::Matrix& matrix, Judged judged) {
  const std::vector<Pattern> patterns = find_patterns(matrix, judged.observed);
  for (const Pattern& pattern : patterns) {
    groups.push_back({matrix.name, pattern.condition, pattern.cases, {}});
    for (const size_t at : pattern.failures) {
      groups.back().failures.push_back(judged.cases[at]);
      judged.observed[at].failed = false;
    }
  }
  FailureGroup rest{matrix.name, {}, judged.cases.size(), {}, !patterns.empty()};
  for (size_t at = 0; at < judged.cases.size(); ++at) {
    if (judged.observed[at].failed) rest.failures.push_back(judged.cases[at]);
  }
  if (rest.failures.empty()) return;
  const Strings terms = shared_values(matrix, rest.failures, judged.cases);
  if (rest.failures.size() > 1 && !terms.empty())
    rest.remarks.push_back("all have " + join(terms, " and "));
  if (const auto place = shared_place(rest.failures, judged.cases)) rest.remarks.push_back(*place);
  rest.can_be_narrowed = !matrix.is_adopted && !matrix.axes.empty();
  groups.push_back(rest);
}

std::vector<FailureGroup> groups_of_lane(const Lane& lane) {
  std::map<size_t, Judged> by_matrix;
  std::vector<FailureGroup> groups;
  if (lane.counts[static_cast<size_t>(FinalVerdict::Failed)] == 0) return groups;
  for (const MergedCase& entry : lane.cases) {
    const bool failed = entry.verdict() == FinalVerdict::Failed;
    if (!entry.planned) {
      if (failed) groups.push_back({std::string(entry.name), {}, 1, {&entry}});
    } else if (failed || entry.verdict() == FinalVerdict::Passed) {
      by_matrix[entry.planned->matrix].cases.push_back(&entry);
      by_matrix[entry.planned->matrix].observed.push_back({entry.planned->index, failed});
    }
  }
  for (auto& [matrix, judged] : by_matrix)
    add_groups(groups, lane.roster.matrices[matrix], std::move(judged));
  std::stable_sort(groups.begin(), groups.end(), [](const FailureGroup& a, const FailureGroup& b) {
    return std::pair(a.condition.has_value(), a.failures.size()) >
           std::pair(b.condition.has_value(), b.failures.size());
  });
  for (FailureGroup& group : groups) group.lane = &lane;
  return groups;
}

}  // namespace

const MergedCase& FailureGroup::quickest() const {
  const auto seconds = [](const MergedCase* entry) {
    return entry->history.decisive()->outcome.seconds.value_or(1e9);
  };
  return **std::min_element(failures.begin(), failures.end(),
                            [&](const auto* a, const auto* b) { return seconds(a) < seconds(b); });
}

std::string FailureGroup::sentence() const {
  const std::string share = cat(with_commas(failures.size()), " of ", count_of(cases, "case"));
  const char* const fail = failures.size() == 1 ? " fails" : " fail";
  if (condition == "true") return cat("all ", count_of(cases, "case"), " fail");
  if (condition) return cat(share, fail, " where ", *condition);
  if (cases == 1) return "its one case fails";
  return cat(is_remainder ? count_of(failures.size(), "other case") : share, fail,
             ", with no pattern");
}

std::vector<FailureGroup> group_failures(const Merged& merged) {
  std::vector<FailureGroup> groups;
  for (const Lane& lane : merged.lanes) {
    for (FailureGroup& group : groups_of_lane(lane)) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace gpu_sharding
