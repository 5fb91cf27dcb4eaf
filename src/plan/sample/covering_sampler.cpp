#include "plan/sample/covering_sampler.h"

#include "plan/sample/slices.h"

namespace gpu_sharding {
namespace {

/// How many tuples a search may look at. The effort grows with the pool, so that a thousand small
/// matrices take no longer than a large one, and is capped, so that a large one is planned in a
/// fraction of a second. Changing any of these numbers changes users' picks.
struct Effort {
  double for_each_case;
  double at_most;
};
constexpr Effort kCountEffort = {4000, 6e6};
constexpr Effort kBudgetEffort = {4000, 2e7};
constexpr Effort kSlicingEffort = {8000, 2e7};

int64_t effort_for(const CoveringSampler::Task& task, Effort effort) {
  return static_cast<int64_t>(std::min(effort.for_each_case * static_cast<double>(task.pool.size()),
                                       effort.at_most * task.effort_share));
}

/// Returns how many candidates the greedy construction can weigh for each pick: at least two, so
/// that it has a choice, and at most 64, which leaves effort for the local search.
size_t tries_within(int64_t effort, size_t picks, const TupleSpace& space) {
  return std::clamp<size_t>(
      static_cast<size_t>(effort) / (space.choices().size() * std::max<size_t>(picks, 1)), 2, 64);
}

}  // namespace

CoveringSampler::CoveringSampler(const CaseSet& set, uint64_t seed)
    : set_(set), no_tuples_(set), random_(seed), scratch_(set.size()) {}

/// Returns nothing if that strength has no tuples, or far more than a sample could cover: more than
/// about 100 for each case of the pool, or more than a million.
std::optional<TupleSpace> CoveringSampler::space_up_to(size_t strength, size_t pool_size) const {
  const double most = std::min(1e6, 1e4 + 100 * static_cast<double>(pool_size));
  TupleSpace space = no_tuples_;
  for (size_t next = 1; next <= strength; ++next) {
    if (space.is_exhaustive(next) || !space.add_strength(next, most)) return std::nullopt;
  }
  return space;
}

Cases CoveringSampler::without(const Cases& pool, const Cases& taken) {
  for (const CaseNumber number : taken) scratch_[number] = 1;
  Cases rest;
  std::copy_if(pool.begin(), pool.end(), std::back_inserter(rest),
               [&](CaseNumber number) { return scratch_[number] == 0; });
  for (const CaseNumber number : taken) scratch_[number] = 0;
  return rest;
}

// The picks first cover values and pairs. If all pairs are covered and picks are left, the search
// goes on with triples. What is still left is filled from the pool, which is in random order.
Cases CoveringSampler::pick_count(const Task& task, size_t count) {
  if (count >= task.pool.size()) return task.pool;
  Cases picks = task.kept;
  picks.resize(std::min(picks.size(), count));
  const size_t fixed = picks.size();
  for (size_t strength = 2; strength <= 3 && fixed < count; ++strength) {
    auto space = space_up_to(strength, task.pool.size());
    if (!space && strength == 2) space = space_up_to(1, task.pool.size());
    if (!space) break;
    CoverSearch search(*space, task.pool, task.given, random_, scratch_);
    for (size_t slot = 0; slot < picks.size(); ++slot) {
      search.add(picks[slot]);
      if (slot + 1 == fixed) search.fix_picks();
    }
    int64_t effort = effort_for(task, kCountEffort);
    const size_t tries = tries_within(effort, count, *space);
    while (search.picks().size() < count && search.add_best(tries)) {
    }
    search.improve(effort);
    picks = search.picks();
    if (!search.is_complete()) break;
  }
  const Cases rest = without(task.pool, picks);
  picks.insert(picks.end(), rest.begin(),
               rest.begin() + static_cast<std::ptrdiff_t>(count - picks.size()));
  return picks;
}

Cases CoveringSampler::pick_strength(const Task& task, size_t strength, const Memory& memory) {
  const TupleSpace& space = no_tuples_;
  strength = std::min(strength, space.axis_count());
  if (strength == 0 || space.is_exhaustive(strength)) return task.pool;
  const auto values_of = [&](CaseNumber number) {
    Assignment values;
    for (const auto& axis : space.point(number).axes) values.push_back(axis.value);
    return values;
  };
  std::vector<uint32_t> sizes;
  for (size_t axis = 0; axis < space.axis_count(); ++axis) sizes.push_back(space.values_on(axis));
  std::vector<uint32_t> all;
  for (const CaseNumber number : task.pool) {
    for (const uint32_t value : values_of(number)) all.push_back(value);
  }
  const Paths paths = paths_of(sizes, all);
  CoverTask cover{paths, {}, random_.next(), task.effort_share};
  for (const Cases* cases : {&task.given, &task.kept}) {
    for (const CaseNumber number : *cases) cover.given.push_back(values_of(number));
  }
  const std::vector<Assignment> rows = remembered_cover(memory, cover, Strength{strength});
  std::set<Assignment> wanted(rows.begin(), rows.end());
  Cases picks = task.kept;
  for (size_t at = 0; !wanted.empty(); ++at) {
    if (wanted.erase(values_of(task.pool.at(at))) != 0) picks.push_back(task.pool[at]);
  }
  return picks;
}

// This is the greedy rule for budgeted maximum coverage: take the case that covers most for each
// second. No search follows, so each pick gets four times the usual number of candidates.
Cases CoveringSampler::pick_budget(const Task& task, double budget,
                                   const std::function<double(CaseNumber)>& cost) {
  Cases picks;
  const auto take_what_fits = [&](const Cases& cases) {
    for (const CaseNumber number : cases) {
      if (cost(number) > budget) continue;
      budget -= cost(number);
      picks.push_back(number);
    }
  };
  take_what_fits(task.kept);
  for (size_t strength = 3; strength > 0; --strength) {
    const auto space = space_up_to(strength, task.pool.size());
    if (!space) continue;
    CoverSearch search(*space, task.pool, task.given, random_, scratch_);
    for (const CaseNumber number : picks) search.add(number);
    const auto per_second = [&](CaseNumber number, double gain) {
      return cost(number) > budget ? 0 : gain / cost(number);
    };
    const int64_t effort = effort_for(task, kBudgetEffort);
    while (search.add_best(4 * tries_within(effort / 4, 4 * search.picks().size(), *space),
                           per_second))
      budget -= cost(search.picks().back());
    picks = search.picks();
    break;
  }
  take_what_fits(without(task.pool, picks));
  return picks;
}

Cases CoveringSampler::pick_round(const Task& task, const Cases& first, int64_t round) {
  // Which slice is wanted must not change how this pool, or the next group's, is cut.
  Random own(random_.next());
  const size_t slice = slice_of_round(round, task.pool.size(), first.size());
  if (slice == 0) return first;
  std::optional<TupleSpace> space;
  for (size_t strength = 3; strength > 0 && !space; --strength)
    space = space_up_to(strength, first.size());
  Task last = task;
  last.kept =
      cut_slice(without(task.pool, first), first.size(), slice - 1, space.value_or(no_tuples_),
                task.given, own, effort_for(task, kSlicingEffort));
  return last.kept.size() == first.size()
             ? last.kept
             : CoveringSampler(set_, own.next()).pick_count(last, first.size());
}

}  // namespace gpu_sharding
