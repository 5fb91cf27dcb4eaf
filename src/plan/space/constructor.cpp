#include "plan/space/constructor.h"

#include <cmath>

#include "base/number.h"
#include "plan/apply_rules.h"
#include "plan/costs.h"
#include "plan/sample/levels.h"
#include "plan/space/translator.h"

namespace gpu_sharding {

Constructor::Constructor(Census& census, size_t level, const Plan& plan, const Memory& memory,
                         std::optional<double> cost_scale)
    : space_(census.space()),
      level_(level),
      rule_(space_.matrix().levels[level]),
      plan_(plan),
      memory_(memory),
      cost_scale_(cost_scale),
      pool_(census.set([&](const CasePlan& own) { return (own.pools & level_bit(level)) != 0; })),
      concerned_(census.set(
          [&](const CasePlan& own) { return ((own.pools | own.levels) & level_bit(level)) != 0; })),
      by_per_(concerned_),
      factors_(space_, plan.machine, level, concerned_) {
  for (const Template& parameter : rule_.per) {
    by_parameter_.push_back(by_text(space_, plan.machine, parameter, concerned_));
    by_per_ = refine(space_.diagrams(), by_per_, by_parameter_.back());
  }
}

size_t Constructor::possible_pairs() {
  return count_pairs(factors_.points(concerned_)).value_or(0);
}

std::map<Diagram, Constructor::Part> Constructor::parts() {
  constexpr size_t kMostParts = 100'000;
  Diagrams& diagrams = space_.diagrams();
  const size_t count = space_.paths(diagrams.only_in(pool_, by_per_)).count_endings();
  if (count > kMostParts) {
    throw Error(cat("PER splits the pool into ", with_commas(count), " parts, and the limit is ",
                    with_commas(kMostParts)),
                "name fewer parameters in PER, and cover the others with STRENGTH");
  }
  // Each part takes some work, however simple the rules are.
  diagrams.allow_more(count * space_.axes().size() * 300);
  std::vector<Diagram> sets = {pool_};
  for (const Diagram by_value : by_parameter_) {
    for (const Diagram set : std::exchange(sets, {})) {
      const Diagram own = diagrams.only_in(set, by_value);
      for (const Paths::Ending& ending : space_.paths(own).endings())
        sets.push_back(diagrams.where_is(own, ending.leaf));
    }
  }
  std::map<Diagram, Part> parts;
  for (const Diagram set : sets) {
    const Rows example = space_.rows_of(space_.paths(set).endings().at(0).example);
    parts.emplace(space_.leaf_at(by_per_, example), Part{set});
  }
  return parts;
}

void Constructor::refuse_if_too_many(double count) const {
  if (count <= kMostCases) return;
  throw Error(
      cat(plan_.settings.levels[level_], " would take ", format_amount(std::ceil(count)),
          " cases of ", space_.matrix().name, ", and the limit is ", with_commas(kMostCases)),
      rule_.per.empty() ? "give it a smaller share"
                        : "give it a smaller share, or fewer parameters in PER");
}

std::vector<Rows> Constructor::cover(const Part& part, const Share& share, double effort_share,
                                     Random& random) {
  const Paths points = factors_.points(part.set);
  CoverTask task{points, {}, random.next(), effort_share};
  for (const std::vector<Rows>* cases : {&part.given, &part.picks}) {
    for (const Rows& rows : *cases) task.given.push_back(factors_.point_of(rows));
  }
  return factors_.cases_at(part.set, remembered_cover(memory_, task, share), random);
}

/// Adds random cases until the part has `count` picks, or all its cases.
void Constructor::fill(Part& part, double count, Random& random) {
  const Paths paths = space_.paths(part.set);
  std::set<Rows> taken(part.picks.begin(), part.picks.end());
  const auto is_short = [&] { return static_cast<double>(part.picks.size()) < count; };
  const auto take = [&](const Assignment& path) {
    Rows rows = space_.rows_of(path);
    if (is_short() && taken.insert(rows).second) part.picks.push_back(std::move(rows));
  };
  if (paths.count() > 2 * count) {
    while (is_short()) take(paths.draw(random));
    return;
  }
  std::vector<Assignment> all;
  paths.for_each([&](const Assignment& path) { all.push_back(path); });
  random.shuffle(all);
  for (const Assignment& path : all) take(path);
}

void Constructor::share_out(std::map<Diagram, Part>& all, const std::vector<Rows>& given,
                            const std::vector<Rows>& kept, size_t room) const {
  for (const Rows& rows : given) {
    const auto part = all.find(space_.leaf_at(by_per_, rows));
    if (part != all.end()) part->second.given.push_back(rows);
  }
  std::set<Rows> seen;
  for (const Rows& rows : kept) {
    if (space_.leaf_at(pool_, rows) == Diagrams::kNo || !seen.insert(rows).second) continue;
    Part& part = all.at(space_.leaf_at(by_per_, rows));
    if (part.picks.size() < room) part.picks.push_back(rows);
  }
}

std::vector<Rows> Constructor::pick(const std::vector<Rows>& given, const std::vector<Rows>& kept,
                                    uint64_t seed) {
  std::map<Diagram, Part> all = parts();
  const auto* count = std::get_if<Count>(&rule_.share);
  const size_t room = count != nullptr ? count->cases : SIZE_MAX;
  double total = 0;
  for (const auto& [leaf, part] : count != nullptr ? all : decltype(all)())
    total += std::min(static_cast<double>(room), space_.paths(part.set).count());
  refuse_if_too_many(total);
  share_out(all, given, kept, room);
  Random random(seed);
  std::vector<Rows> picks;
  for (auto& [leaf, part] : all) {
    // As for a listed pool, the latest picks of the other parts count as covered.
    for (size_t back = 1; count != nullptr && back <= std::min(picks.size(), kMostEarlierPicks);
         ++back)
      part.given.push_back(picks[picks.size() - back]);
    const Share share = count != nullptr ? Count{room - part.picks.size()} : rule_.share;
    if (rule_.sampler == Sampler::Covering) {
      std::set<Rows> seen(part.picks.begin(), part.picks.end());
      for (Rows& rows : cover(part, share, 1.0 / static_cast<double>(all.size()), random)) {
        if (seen.insert(rows).second) part.picks.push_back(std::move(rows));
      }
    }
    if (count != nullptr) fill(part, static_cast<double>(room), random);
    picks.insert(picks.end(), part.picks.begin(), part.picks.end());
    refuse_if_too_many(static_cast<double>(picks.size()));
  }
  return picks;
}

double Constructor::seconds_of(const std::vector<Rows>& cases) const {
  CaseList list(space_.matrix());
  for (const Rows& rows : cases) list.add(rows);
  MatrixPlan part = apply_rules(std::move(list).finish(), plan_.machine, plan_.settings);
  part.cost_scale = cost_scale_;
  estimate_costs_for_budgets(part, plan_);
  double seconds = 0;
  for (const CasePlan& planned : part.cases) seconds += planned.cost;
  return seconds;
}

/// Returns the cases of the set whose `COST` is at most so many seconds. If there are none, or that
/// cannot be told, it returns the set.
Diagram Constructor::cases_within(double seconds, Diagram set) {
  constexpr int64_t kMostWork = 2'000'000;
  const Matrix& matrix = space_.matrix();
  const auto sets_cost = [](const OptionChange& change) { return change.options.cost != nullptr; };
  if (!matrix.options.cost || has_any(matrix.changes, sets_cost)) return set;
  Translator translator(space_, plan_.machine, 0);
  const auto fits = [&](Diagram leaf) {
    const bool is_number = leaf >= Translator::kFirstValue && translator.value_of(leaf).is_number();
    const bool is_dear =
        is_number && translator.value_of(leaf).number() * cost_scale_.value_or(1) > seconds;
    return leaf == Diagrams::kNo || is_dear ? Diagrams::kNo : Diagrams::kYes;
  };
  Diagrams& diagrams = space_.diagrams();
  const auto found = diagrams.within(
      kMostWork, [&] { return diagrams.map(translator.values(*matrix.options.cost, set), fits); });
  return found.value_or(Diagrams::kNo) == Diagrams::kNo ? set : found.value_or(set);
}

Constructor::Candidates Constructor::candidates(uint64_t seed) {
  constexpr double kFewestDrawn = 1000;
  constexpr double kDrawnForEachPick = 3;
  const double budget = std::get<Budget>(rule_.share).seconds;
  std::map<Diagram, Part> all = parts();
  const auto shares = static_cast<double>(all.size());
  Random random(seed);
  Candidates found;
  double expected = 0;
  const Diagram affordable = cases_within(budget, pool_);
  for (auto& [leaf, part] : all) {
    const Diagram fitting_set = space_.diagrams().only_in(part.set, affordable);
    if (fitting_set != Diagrams::kNo) part.set = fitting_set;
    if (rule_.sampler == Sampler::Covering && count_pairs(factors_.points(part.set))) {
      const std::vector<Rows> pairs = cover(part, Strength{2}, 1 / shares, random);
      std::vector<Rows>& list = seconds_of(pairs) <= budget ? found.cover : found.others;
      list.insert(list.end(), pairs.begin(), pairs.end());
    }
    fill(part, std::max(kFewestDrawn / shares, 32.0), random);
    const double fitting =
        std::min(budget * static_cast<double>(part.picks.size()) / seconds_of(part.picks),
                 space_.paths(part.set).count());
    refuse_if_too_many(expected += fitting);
    fill(part, std::min(kDrawnForEachPick * fitting, kMostCases / shares), random);
    found.others.insert(found.others.end(), part.picks.begin(), part.picks.end());
  }
  return found;
}

}  // namespace gpu_sharding
