#include "results/failures.h"

#include <cmath>

#include "base/number.h"
#include "results/confine.h"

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
    if (has_only(failures, has_it) && !has_only(all, has_it))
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
    if (!has_only(failures, is_there)) continue;
    const auto there = count_where(all, is_there);
    const double share = static_cast<double>(there) / static_cast<double>(all.size());
    if (std::pow(share, static_cast<double>(failures.size() - 1)) > kChance) continue;
    return cat("all ran on ", place, ", which ran ", with_commas(there), " of the ",
               count_of(all.size(), "case"));
  }
  return std::nullopt;
}

/// Says whether the matrix has cases that could have run, and that neither passed nor failed.
bool is_partly_observed(const Lane& lane, const Roster::Matrix& matrix, const Judged& judged) {
  size_t planned = 0;
  matrix.for_each_planned([&](size_t, uint32_t) { ++planned; });
  return matrix.is_partial || judged.cases.size() < planned || lane.fails(Check::MissingShard);
}

/// Adds a group for each pattern among one matrix's failures, and one for the failures that no
/// pattern covers.
void add_groups(FailureGroups& groups, const Lane& lane, const Roster::Matrix& matrix,
                Judged judged) {
  const bool has_neighbours = !matrix.is_adopted && !matrix.axes.empty();
  std::vector<Pattern> patterns = find_patterns(matrix, judged.observed);
  for (Pattern& pattern : patterns) {
    FailureGroup group{matrix.name, {}, pattern.cases.size(), {}};
    const std::string found = pattern.condition();
    if (is_partly_observed(lane, matrix, judged))
      group.remarks = confine_to_observed(pattern, matrix, judged.observed);
    group.condition = pattern.condition();
    group.can_be_narrowed = has_neighbours && group.condition != found;
    for (const size_t at : pattern.failures) {
      group.failures.push_back({&lane, judged.cases[at]});
      judged.observed[at].failed = false;
    }
    groups.push_back(std::move(group));
  }
  Cases others;
  for (size_t at = 0; at < judged.cases.size(); ++at) {
    if (judged.observed[at].failed) others.push_back(judged.cases[at]);
  }
  if (others.empty()) return;
  FailureGroup rest{matrix.name, {}, judged.cases.size(), {}, !patterns.empty()};
  for (const MergedCase* entry : others) rest.failures.push_back({&lane, entry});
  const Strings terms = shared_values(matrix, others, judged.cases);
  if (others.size() > 1 && !terms.empty())
    rest.remarks.push_back(cat("all have ", join(terms, " and "), ", which may be chance"));
  if (const auto place = shared_place(others, judged.cases)) rest.remarks.push_back(*place);
  rest.can_be_narrowed = has_neighbours;
  groups.push_back(rest);
}

}  // namespace

size_t FailureGroup::count(Change change) const {
  return count_where(failures, [&](CaseInLane own) { return own.entry->change == change; });
}

CaseInLane FailureGroup::quickest() const {
  const auto effort = [](CaseInLane own) {
    return std::pair(own.entry->change == Change::Old,
                     own.entry->history.decisive()->outcome.seconds.value_or(1e9));
  };
  return *std::min_element(failures.begin(), failures.end(),
                           [&](CaseInLane a, CaseInLane b) { return effort(a) < effort(b); });
}

std::string FailureGroup::sentence() const {
  const std::string share = cat(with_commas(failures.size()), " of ", count_of(cases, "case"));
  const std::string on = place.empty() ? "" : " on " + place;
  const std::string fail = (failures.size() == 1 ? " fails" : " fail") + on;
  if (condition == "true") return cat("all ", count_of(cases, "case"), fail);
  if (condition) return cat(share, fail, " where ", *condition);
  if (cases == lanes.size()) return "its one case that ran fails" + on;
  return cat(is_remainder ? count_of(failures.size(), "other case") : share, fail,
             ", with no pattern");
}

FailureGroups group_failures(const Lane& lane) {
  std::map<size_t, Judged> by_matrix;
  FailureGroups groups;
  if (lane.count(FinalVerdict::Failed) == 0) return groups;
  for (const MergedCase& entry : lane.cases) {
    const bool failed = entry.verdict() == FinalVerdict::Failed;
    if (!entry.planned) {
      if (failed) groups.push_back({std::string(entry.name), {}, 1, {{&lane, &entry}}});
    } else if (failed || entry.verdict() == FinalVerdict::Passed) {
      by_matrix[entry.planned->matrix].cases.push_back(&entry);
      by_matrix[entry.planned->matrix].observed.push_back({entry.planned->index, failed});
    }
  }
  for (auto& [matrix, judged] : by_matrix)
    add_groups(groups, lane, lane.roster.matrices[matrix], std::move(judged));
  for (FailureGroup& group : groups) group.lanes = {&lane};
  return groups;
}

}  // namespace gpu_sharding
