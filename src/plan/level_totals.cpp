#include "plan/level_totals.h"

#include "plan/sample/projection.h"

namespace gpu_sharding {
namespace {

/// Adds the pairs of the set's axes to these levels. The pairs that are possible are those of the
/// cases of which `could_run` is true.
void add_pairs(std::vector<LevelTotals>& totals, LevelSet levels, const MatrixPlan& part,
               const CaseSet& set, const std::function<bool(const CasePlan&)>& could_run) {
  TupleSpace space(set);
  if (levels == 0 || !space.add_strength(2, part.possible_pairs ? kMostTuples : UINT32_MAX)) return;
  std::vector<LevelSet> covering(space.tuple_count());
  std::vector<bool> possible(space.tuple_count());
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    const CasePlan& planned = part.cases[number];
    if (!could_run(planned) || (part.possible_pairs && planned.levels == 0)) continue;
    const TupleSpace::Point point = space.point(number);
    for (const TupleSpace::Choice& choice : space.choices()) {
      const uint32_t tuple = choice.tuple_of(point);
      covering[tuple] |= planned.levels;
      possible[tuple] = true;
    }
  }
  for (size_t level = 0; level < totals.size(); ++level) {
    if ((levels & level_bit(level)) == 0) continue;
    const size_t all =
        part.possible_pairs
            ? (*part.possible_pairs)[level]
            : static_cast<size_t>(std::count(possible.begin(), possible.end(), true));
    totals[level].possible_pairs += all;
    for (size_t tuple = 0; all > 0 && tuple < covering.size(); ++tuple)
      totals[level].pairs += covering[tuple] >> level & 1U;
  }
}

void add_pairs(std::vector<LevelTotals>& totals, const MatrixPlan& part, const Machine& machine) {
  LevelSet by_axes = 0;
  for (size_t level = 0; level < totals.size(); ++level) {
    const LevelSet bit = level_bit(level);
    if (part.matrix->levels[level].over.empty()) {
      by_axes |= bit;
      continue;
    }
    Matrix projected;
    add_pairs(
        totals, bit, part, Projection(projected, part, level, case_texts(part, machine)),
        [&](const CasePlan& planned) { return ((planned.pools | planned.levels) & bit) != 0; });
  }
  add_pairs(totals, by_axes, part, *part.set,
            [](const CasePlan& planned) { return !planned.barred; });
}

}  // namespace

std::vector<LevelTotals> level_totals(const Plan& plan) {
  std::vector<LevelTotals> levels(plan.settings.levels.size());
  for (const MatrixPlan& part : plan.matrices) {
    add_pairs(levels, part, plan.machine);
    for (const CasePlan& planned : part.cases) {
      for (size_t level = 0; level < levels.size(); ++level) {
        if ((planned.levels & level_bit(level)) == 0) continue;
        ++levels[level].cases;
        levels[level].seconds += planned.is_reused ? 0 : planned.cost;
      }
    }
  }
  return levels;
}

}  // namespace gpu_sharding
