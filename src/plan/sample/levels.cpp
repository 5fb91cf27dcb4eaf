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
  if (has_only(axes, [](const Axis& axis) { return axis.ranks.empty(); })) return {};
  CaseList list(set.matrix());
  Rows rows(axes.size());
  const auto read_ranks = [&](CaseNumber number) -> const Rows& {
    set.read_rows(number, rows);
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (!axes[axis].ranks.empty()) rows[axis] = axes[axis].ranks[rows[axis]];
    }
    return rows;
  };
  for (CaseNumber number = 0; number < set.size(); ++number) list.add(read_ranks(number));
  const auto sorted = std::move(list).finish();
  Cases cases(set.size());
  for (CaseNumber number = 0; number < set.size(); ++number)
    cases[sorted->find(read_ranks(number)).value()] = number;
  return cases;
}

/// A level's picks: the listed cases by their numbers, and constructed ones by their rows too.
struct LevelPicks {
  Cases listed;
  std::vector<Rows> constructed;

  size_t size() const { return std::max(listed.size(), constructed.size()); }
};

/// Samples all the levels of one matrix, so that a larger level keeps the picks of a smaller one.
class LevelSampler {
 public:
  LevelSampler(const MatrixPlan& part, const CaseTexts& texts, const Settings& settings,
               const Memory& memory, const Construction& construction)
      : part_(part),
        cases_(part.cases),
        set_(*part.set),
        matrix_(*part.matrix),
        texts_(texts),
        settings_(settings),
        memory_(memory),
        construction_(construction),
        pool_sizes_(matrix_.levels.size()),
        first_picks_(matrix_.levels.size()) {
    for (const CasePlan& planned : cases_) {
      for (size_t level = 0; planned.pools != 0 && level < pool_sizes_.size(); ++level)
        pool_sizes_[level] += planned.pools >> level & 1U;
    }
  }

  /// Returns each level's picks. A strength or a budget has no slices for the rounds to take in
  /// turn, so a round gives it another seed instead, which is `reseeding`.
  std::vector<LevelPicks> sample_all(int64_t reseeding) {
    std::vector<size_t> order(matrix_.levels.size());
    std::iota(order.begin(), order.end(), 0);
    sort_by(order, [&](size_t a, size_t b) { return size_of(a) < size_of(b); });
    std::vector<LevelPicks> picks(order.size());
    for (const size_t level : order) {
      if (pool_sizes_[level] == 0 && !is_constructed(level)) continue;
      picks[level] =
          at_place(matrix_.levels[level].place, [&] { return sample(level, reseeding); });
      done_.push_back(level);
    }
    return picks;
  }

 private:
  bool is_constructed(size_t level) const { return (construction_.levels & level_bit(level)) != 0; }

  ShareSize size_of(size_t level) const {
    using Unit = ShareSize::Unit;
    const Share& share = matrix_.levels[level].share;
    const double unlisted = part_.count_unlisted(
        [&](const CasePlan& planned) { return (planned.pools & level_bit(level)) != 0; });
    const auto pool = pool_sizes_[level] + static_cast<size_t>(std::min(unlisted, 1e18));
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
    const auto is_beyond = [&](const CasePlan& planned) {
      return (planned.pools & level_bit(earlier)) != 0 &&
             ((planned.pools | planned.levels) & level_bit(level)) == 0;
    };
    return has_room && !has_any(cases_, is_beyond) && part_.count_unlisted(is_beyond) == 0;
  }

  /// Returns what the levels that this one contains picked in round 0.
  std::vector<const LevelPicks*> inherited_by(size_t level) const {
    std::vector<const LevelPicks*> inherited;
    for (const size_t earlier : done_) {
      if (contains_level(level, earlier)) inherited.push_back(&first_picks_[earlier]);
    }
    return inherited;
  }

  bool is_kept(size_t level, CaseNumber number) const {
    return settings_.kept && settings_.kept->has(settings_.levels[level], cases_[number].name_hash);
  }

  /// Puts the picks of `KEEP` first. They come in random order, in case the share has no room for
  /// all.
  void put_kept_first(Cases& cases, size_t level) const {
    const auto end = std::stable_partition(
        cases.begin(), cases.end(), [&](CaseNumber number) { return is_kept(level, number); });
    std::stable_sort(cases.begin(), end, [&](CaseNumber a, CaseNumber b) {
      return scramble(cases_[a].name_hash) < scramble(cases_[b].name_hash);
    });
  }

  /// Returns one task for each group of `PER`, or else one for the whole pool.
  std::vector<Task> tasks_of(size_t level) const {
    const std::vector<Template>& per = matrix_.levels[level].per;
    std::vector<bool> inherited(cases_.size());
    for (const LevelPicks* picks : inherited_by(level)) {
      for (const CaseNumber number : picks->listed) inherited[number] = true;
    }
    std::map<Strings, size_t> groups;
    std::vector<Task> tasks(per.empty() ? 1 : 0);
    for (CaseNumber at = 0; at < cases_.size(); ++at) {
      const CaseNumber number = ranked_.empty() ? at : ranked_[at];
      const CasePlan& planned = cases_[number];
      if (((planned.pools | planned.levels) & level_bit(level)) == 0) continue;
      size_t group = 0;
      if (!per.empty()) {
        group = groups.emplace(texts_(number, level, &LevelRule::per), groups.size()).first->second;
        tasks.resize(groups.size());
      }
      const bool in_pool = (planned.pools & level_bit(level)) != 0;
      (in_pool ? tasks[group].pool : tasks[group].given).push_back(number);
      if (in_pool && (inherited[number] || is_kept(level, number)))
        tasks[group].kept.push_back(number);
    }
    for (Task& task : tasks) put_kept_first(task.kept, level);
    return tasks;
  }

  LevelPicks sample(size_t level, int64_t reseeding) {
    const LevelRule& rule = matrix_.levels[level];
    const bool has_slices = count_of_share(rule.share, 0) && !is_constructed(level);
    const uint64_t seed =
        sampling_seed(matrix_, settings_, has_slices ? std::nullopt : std::optional(reseeding));
    if (is_constructed(level)) return first_picks_[level] = construct(level, seed);
    Matrix projected;
    std::optional<Projection> projection;
    if (!rule.over.empty()) projection.emplace(projected, part_, level, texts_);
    CoveringSampler sampler(projection ? *projection : set_, seed);
    LevelPicks picks;
    for (Task& task : tasks_of(level)) {
      if (task.pool.empty()) continue;
      task.effort_share =
          static_cast<double>(task.pool.size()) / static_cast<double>(pool_sizes_[level]);
      if (rule.sampler == Sampler::Covering) sampler.shuffle(task.pool);
      if (projection) projection->focus_on(task.pool);
      const Cases chosen = rule.sampler == Sampler::Covering ? pick_covering(sampler, task, level)
                                                             : pick_random(task, level);
      picks.listed.insert(picks.listed.end(), chosen.begin(), chosen.end());
    }
    return picks;
  }

  LevelPicks construct(size_t level, uint64_t seed) const {
    const auto rows_of = [&](CaseNumber number) {
      Rows rows(matrix_.axes.size());
      set_.read_rows(number, rows);
      return rows;
    };
    std::vector<Rows> given;
    Cases saved;
    for (CaseNumber at = 0; at < cases_.size(); ++at) {
      const CaseNumber number = ranked_.empty() ? at : ranked_[at];
      if ((cases_[number].levels & level_bit(level)) != 0) {
        given.push_back(rows_of(number));
      } else if (is_kept(level, number)) {
        saved.push_back(number);
      }
    }
    put_kept_first(saved, level);
    std::vector<Rows> kept;
    for (const CaseNumber number : saved) kept.push_back(rows_of(number));
    for (const LevelPicks* inherited : inherited_by(level)) {
      kept.insert(kept.end(), inherited->constructed.begin(), inherited->constructed.end());
      for (const CaseNumber number : inherited->listed) kept.push_back(rows_of(number));
    }
    LevelPicks picks{{}, construction_.pick(level, given, kept, seed)};
    for (const Rows& rows : picks.constructed) {
      if (const auto number = set_.find(rows)) picks.listed.push_back(*number);
    }
    return picks;
  }

  /// Picks that are kept must run in every round, so their level takes no other slice.
  int64_t round_for(const Task& task, size_t level) const {
    return !task.kept.empty() && is_kept(level, task.kept[0]) ? 0 : settings_.round;
  }

  void add_preferred(Task& task, size_t level) const {
    const auto preferred = construction_.preferred.find(level);
    if (preferred == construction_.preferred.end()) return;
    std::set<CaseNumber> open(task.pool.begin(), task.pool.end());
    for (const CaseNumber number : task.kept) open.erase(number);
    for (const CaseNumber number : preferred->second) {
      if (open.erase(number) != 0) task.kept.push_back(number);
    }
  }

  double budget_left(const Task& task, const Budget& budget) const {
    double left = budget.seconds;
    for (const CaseNumber number : task.given) left -= cases_[number].cost;
    return left;
  }

  Cases pick_covering(CoveringSampler& sampler, Task& task, size_t level) {
    const Share& share = matrix_.levels[level].share;
    Cases& all_first = first_picks_[level].listed;
    const auto count = count_of_share(share, task.pool.size());
    Cases first;
    if (const auto* strength = std::get_if<Strength>(&share)) {
      first = sampler.pick_strength(task, strength->values, memory_);
    } else if (const auto* budget = std::get_if<Budget>(&share)) {
      add_preferred(task, level);
      first = sampler.pick_budget(task, budget_left(task, *budget),
                                  [&](CaseNumber number) { return cases_[number].cost; });
    } else {
      Task wider = task;
      wider.given.insert(wider.given.end(),
                         all_first.end() - static_cast<std::ptrdiff_t>(
                                               std::min(all_first.size(), kMostEarlierPicks)),
                         all_first.end());
      first = sampler.pick_count(wider, count.value_or(0));
    }
    all_first.insert(all_first.end(), first.begin(), first.end());
    return count ? sampler.pick_round(task, first, round_for(task, level)) : first;
  }

  /// Orders the pool by a hash of each case's name and the seed, and takes a window of that order.
  /// A case's place does not depend on the other cases, so a new case changes at most two picks.
  Cases pick_random(const Task& task, size_t level) {
    std::vector<std::pair<uint64_t, uint32_t>> order;
    for (const CaseNumber number : task.pool)
      order.emplace_back(sampling_key(cases_[number].name_hash, settings_.seed), number);
    std::sort(order.begin(), order.end());
    put_first(order, [&](const auto& entry) { return is_kept(level, entry.second); });
    const int64_t round = round_for(task, level);
    const Share& share = matrix_.levels[level].share;
    Cases picks;
    if (const auto* budget = std::get_if<Budget>(&share)) {
      double left = budget_left(task, *budget);
      const size_t start = round == 0 ? 0 : scramble(static_cast<uint64_t>(round)) % order.size();
      for (size_t i = 0; i < order.size(); ++i) {
        const CaseNumber number = order[(start + i) % order.size()].second;
        if (cases_[number].cost > left) continue;
        left -= cases_[number].cost;
        picks.push_back(number);
      }
      return picks;
    }
    const size_t count = count_of_share(share, order.size()).value_or(0);
    const size_t start = slice_of_round(round, order.size(), count) * count;
    for (size_t i = 0; i < count; ++i) {
      first_picks_[level].listed.push_back(order[i].second);
      picks.push_back(order[(start + i) % order.size()].second);
    }
    return picks;
  }

  const MatrixPlan& part_;
  const std::vector<CasePlan>& cases_;
  const CaseSet& set_;
  const Matrix& matrix_;
  const CaseTexts& texts_;
  const Settings& settings_;
  const Memory& memory_;
  const Construction& construction_;
  std::vector<size_t> pool_sizes_;       ///< They count only the listed cases.
  std::vector<LevelPicks> first_picks_;  ///< Each level's picks in round 0.
  std::vector<size_t> done_;
  const Cases ranked_ = in_order_of_ranks(set_);
};

}  // namespace

uint64_t sampling_key(uint64_t name_hash, int64_t seed) {
  return scramble(name_hash ^ scramble(static_cast<uint64_t>(seed)));
}

uint64_t sampling_seed(const Matrix& matrix, const Settings& settings,
                       std::optional<int64_t> round) {
  return sampling_key(hash_text(matrix.name), settings.seed) +
         (round ? scramble(static_cast<uint64_t>(*round)) : 0);
}

ConstructedPicks sample_levels(MatrixPlan& part, const CaseTexts& texts, const Settings& settings,
                               const Memory& memory, const Construction& construction) {
  const std::vector<LevelRule>& rules = part.matrix->levels;
  LevelSet pooled = construction.levels;
  for (const CasePlan& planned : part.cases) pooled |= planned.pools;
  LevelSet sliced = 0;
  for (size_t level = 0; level < rules.size(); ++level) {
    if (count_of_share(rules[level].share, 0)) sliced |= level_bit(level) & ~construction.levels;
  }
  // Slices are cut around the picks of round 0, so they must not see a later round's.
  std::map<int64_t, std::vector<LevelPicks>> by_reseeding;
  const auto reseeding_of = [&](size_t level) {
    return (sliced & level_bit(level)) != 0 ? 0 : settings.round;
  };
  for (size_t level = 0; level < rules.size(); ++level) {
    const int64_t reseeding = reseeding_of(level);
    if ((pooled & level_bit(level)) != 0 && by_reseeding.count(reseeding) == 0) {
      by_reseeding[reseeding] =
          LevelSampler(part, texts, settings, memory, construction).sample_all(reseeding);
    }
  }
  ConstructedPicks constructed;
  for (size_t level = 0; level < rules.size(); ++level) {
    if ((pooled & level_bit(level)) == 0) continue;
    const LevelPicks& picks = by_reseeding.at(reseeding_of(level))[level];
    for (const CaseNumber number : picks.listed) part.cases[number].levels |= level_bit(level);
    for (const Rows& rows : picks.constructed) constructed[rows] |= level_bit(level);
  }
  return constructed;
}

}  // namespace gpu_sharding
