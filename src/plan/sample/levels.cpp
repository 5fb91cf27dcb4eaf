#include "plan/sample/levels.h"

#include <numeric>

#include "plan/sample/covering_sampler.h"
#include "plan/sample/slices.h"

namespace gpu_sharding {
namespace {

using Task = CoveringSampler::Task;

/// Returns how many cases a ratio or a count takes, and nothing for a strength or a budget.
std::optional<size_t> count_of_share(const Share& share, size_t pool_size) {
  if (const auto* ratio = std::get_if<Ratio>(&share)) return ratio->of(pool_size);
  if (const auto* count = std::get_if<Count>(&share)) return std::min(count->cases, pool_size);
  return std::nullopt;
}

/// A level's share, in a form that can be compared. Levels are sampled from the smallest on, and a
/// share without a fixed number of cases is taken to be smaller than one that has it.
struct ShareSize {
  enum class Unit { Strength, Seconds, Cases };

  Unit unit;
  double amount;
  size_t pool;

  bool operator<(const ShareSize& other) const {
    return std::tie(unit, amount, pool) < std::tie(other.unit, other.amount, other.pool);
  }
};

/// Returns the cases as they would be ordered if each axis were sorted by its ranks, or none if no
/// axis has ranks.
Cases in_order_of_ranks(const CaseSet& set) {
  const std::vector<Axis>& axes = set.matrix().axes;
  if (std::all_of(axes.begin(), axes.end(), [](const Axis& axis) { return axis.ranks.empty(); }))
    return {};
  std::vector<std::pair<uint64_t, CaseNumber>> places;
  Rows rows(axes.size());
  for (CaseNumber number = 0; number < set.size(); ++number) {
    set.read_rows(number, rows);
    uint64_t place = 0;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const std::vector<uint32_t>& ranks = axes[axis].ranks;
      place = place * axes[axis].rows() + (ranks.empty() ? rows[axis] : ranks[rows[axis]]);
    }
    places.emplace_back(place, number);
  }
  std::sort(places.begin(), places.end());
  Cases cases;
  for (const auto& [place, number] : places) cases.push_back(number);
  return cases;
}

/// Samples all the levels of one matrix, so that a larger level keeps the picks of a smaller one.
class LevelSampler {
 public:
  LevelSampler(MatrixPlan& part, const PerValues& per_values, const Settings& settings)
      : cases_(part.cases),
        set_(*part.set),
        matrix_(*part.matrix),
        per_values_(per_values),
        settings_(settings),
        pool_sizes_(matrix_.levels.size()),
        first_picks_(matrix_.levels.size()) {
    for (const CasePlan& planned : cases_) {
      for (size_t level = 0; planned.pools != 0 && level < pool_sizes_.size(); ++level)
        pool_sizes_[level] += planned.pools >> level & 1U;
    }
  }

  /// Returns each level's picks. A strength or a budget has no slices for the rounds to take in
  /// turn, so a round gives it another seed instead, which is `reseeding`.
  std::vector<Cases> sample_all(int64_t reseeding) {
    std::vector<size_t> order(matrix_.levels.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return size_of(a) < size_of(b); });
    std::vector<Cases> picks(order.size());
    for (const size_t level : order) {
      if (pool_sizes_[level] == 0) continue;
      picks[level] =
          at_place(matrix_.levels[level].place, [&] { return sample(level, reseeding); });
      done_.push_back(level);
    }
    return picks;
  }

 private:
  ShareSize size_of(size_t level) const {
    using Unit = ShareSize::Unit;
    const Share& share = matrix_.levels[level].share;
    const size_t pool = pool_sizes_[level];
    if (const auto* strength = std::get_if<Strength>(&share))
      return {Unit::Strength, static_cast<double>(strength->values), pool};
    if (const auto* budget = std::get_if<Budget>(&share))
      return {Unit::Seconds, budget->seconds, pool};
    return {Unit::Cases, static_cast<double>(count_of_share(share, pool).value_or(0)), pool};
  }

  /// Says whether `level` has room for the picks of `earlier`, which was sampled before it, and
  /// could take every case of that level's pool.
  bool contains_level(size_t level, size_t earlier) const {
    const ShareSize size = size_of(level);
    const bool has_room = size_of(earlier).unit == size.unit ||
                          (size.unit == ShareSize::Unit::Cases &&
                           static_cast<double>(first_picks_[earlier].size()) <= size.amount);
    return has_room && std::all_of(cases_.begin(), cases_.end(), [&](const CasePlan& planned) {
             return (planned.pools & level_bit(earlier)) == 0 ||
                    ((planned.pools | planned.levels) & level_bit(level)) != 0;
           });
  }

  /// Marks the cases that the levels which this one contains picked in round 0.
  std::vector<bool> inherited_by(size_t level) const {
    std::vector<bool> inherited(cases_.size());
    for (const size_t earlier : done_) {
      if (!contains_level(level, earlier)) continue;
      for (const CaseNumber number : first_picks_[earlier]) inherited[number] = true;
    }
    return inherited;
  }

  /// Returns one task for each group of `PER`, or else one for the whole pool.
  std::vector<Task> tasks_of(size_t level) const {
    const std::vector<Template>& per = matrix_.levels[level].per;
    const std::vector<bool> inherited = inherited_by(level);
    std::map<Strings, size_t> groups;
    std::vector<Task> tasks(per.empty() ? 1 : 0);
    for (CaseNumber at = 0; at < cases_.size(); ++at) {
      const CaseNumber number = ranked_.empty() ? at : ranked_[at];
      const CasePlan& planned = cases_[number];
      if (((planned.pools | planned.levels) & level_bit(level)) == 0) continue;
      size_t group = 0;
      if (!per.empty()) {
        group = groups.emplace(per_values_(level, number), groups.size()).first->second;
        tasks.resize(groups.size());
      }
      const bool in_pool = (planned.pools & level_bit(level)) != 0;
      (in_pool ? tasks[group].pool : tasks[group].given).push_back(number);
      if (in_pool && inherited[number]) tasks[group].kept.push_back(number);
    }
    return tasks;
  }

  Cases sample(size_t level, int64_t reseeding) {
    const LevelRule& rule = matrix_.levels[level];
    const bool counted = count_of_share(rule.share, 0).has_value();
    const uint64_t seed = sampling_key(hash_text(matrix_.name), settings_.seed) +
                          (counted ? 0 : scramble(static_cast<uint64_t>(reseeding)));
    CoveringSampler sampler(set_, seed);
    Cases picks;
    for (Task& task : tasks_of(level)) {
      if (task.pool.empty()) continue;
      task.effort_share =
          static_cast<double>(task.pool.size()) / static_cast<double>(pool_sizes_[level]);
      const Cases chosen = rule.sampler == Sampler::Covering ? pick_covering(sampler, task, level)
                                                             : pick_random(task, level);
      picks.insert(picks.end(), chosen.begin(), chosen.end());
    }
    return picks;
  }

  double budget_left(const Task& task, const Budget& budget) const {
    double left = budget.seconds;
    for (const CaseNumber number : task.given) left -= cases_[number].cost;
    return left;
  }

  Cases pick_covering(CoveringSampler& sampler, Task& task, size_t level) {
    constexpr size_t kMostRemembered = 256;
    const Share& share = matrix_.levels[level].share;
    Cases& all_first = first_picks_[level];
    const auto count = count_of_share(share, task.pool.size());
    sampler.shuffle(task.pool);
    Cases first;
    if (const auto* strength = std::get_if<Strength>(&share)) {
      first = sampler.pick_strength(task, strength->values);
    } else if (const auto* budget = std::get_if<Budget>(&share)) {
      first = sampler.pick_budget(task, budget_left(task, *budget),
                                  [&](CaseNumber number) { return cases_[number].cost; });
    } else {
      // With PER, each group of the pool is sampled in turn. The latest picks of the earlier groups
      // count as covered, so that the groups complement each other. Their number is limited, so
      // that the work does not grow with the square of the number of groups.
      Task wider = task;
      wider.given.insert(wider.given.end(),
                         all_first.end() - static_cast<std::ptrdiff_t>(
                                               std::min(all_first.size(), kMostRemembered)),
                         all_first.end());
      first = sampler.pick_count(wider, count.value_or(0));
    }
    all_first.insert(all_first.end(), first.begin(), first.end());
    return count ? sampler.pick_round(task, first, settings_.round) : first;
  }

  /// Orders the pool by a hash of each case's name and the seed, and takes a window of that order.
  /// A case's place does not depend on the other cases, so a new case changes at most two picks.
  Cases pick_random(const Task& task, size_t level) {
    std::vector<std::pair<uint64_t, uint32_t>> order;
    for (const CaseNumber number : task.pool)
      order.emplace_back(sampling_key(cases_[number].name_hash, settings_.seed), number);
    std::sort(order.begin(), order.end());
    const Share& share = matrix_.levels[level].share;
    Cases picks;
    if (const auto* budget = std::get_if<Budget>(&share)) {
      double left = budget_left(task, *budget);
      const size_t start = settings_.round == 0
                               ? 0
                               : scramble(static_cast<uint64_t>(settings_.round)) % order.size();
      for (size_t i = 0; i < order.size(); ++i) {
        const CaseNumber number = order[(start + i) % order.size()].second;
        if (cases_[number].cost > left) continue;
        left -= cases_[number].cost;
        picks.push_back(number);
      }
      return picks;
    }
    const size_t count = count_of_share(share, order.size()).value_or(0);
    const size_t start = slice_of_round(settings_.round, order.size(), count) * count;
    for (size_t i = 0; i < count; ++i) {
      first_picks_[level].push_back(order[i].second);
      picks.push_back(order[(start + i) % order.size()].second);
    }
    return picks;
  }

  std::vector<CasePlan>& cases_;
  const CaseSet& set_;
  const Matrix& matrix_;
  const PerValues& per_values_;
  const Settings& settings_;
  std::vector<size_t> pool_sizes_;
  std::vector<Cases> first_picks_;  ///< Each level's picks in round 0.
  std::vector<size_t> done_;
  const Cases ranked_ = in_order_of_ranks(set_);
};

}  // namespace

uint64_t sampling_key(uint64_t name_hash, int64_t seed) {
  return scramble(name_hash ^ scramble(static_cast<uint64_t>(seed)));
}

void sample_levels(MatrixPlan& part, const PerValues& per_values, const Settings& settings) {
  const auto is_counted = [](const LevelRule& rule) {
    return count_of_share(rule.share, 0).has_value();
  };
  const std::vector<LevelRule>& rules = part.matrix->levels;
  // Slices are cut around the picks of round 0, so they must not see a later round's.
  const std::vector<Cases> sliced = LevelSampler(part, per_values, settings).sample_all(0);
  const std::vector<Cases> reseeded =
      settings.round == 0 || std::all_of(rules.begin(), rules.end(), is_counted)
          ? sliced
          : LevelSampler(part, per_values, settings).sample_all(settings.round);
  for (size_t level = 0; level < rules.size(); ++level) {
    for (const CaseNumber number : (is_counted(rules[level]) ? sliced : reseeded)[level])
      part.cases[number].levels |= level_bit(level);
  }
}

}  // namespace gpu_sharding
