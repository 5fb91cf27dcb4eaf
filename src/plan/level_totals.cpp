#include "plan/level_totals.h"

#include "plan/sample/tuples.h"

namespace gpu_sharding {
namespace {

void add_pairs(std::vector<LevelTotals>& levels, const MatrixPlan& part) {
  TupleSpace space(*part.set);
  if (!space.add_strength(2, UINT32_MAX)) return;
  std::vector<LevelSet> covering(space.tuple_count());
  std::vector<bool> possible(space.tuple_count());
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    if (part.cases[number].barred) continue;
    const TupleSpace::Point point = space.point(number);
    for (const TupleSpace::Choice& choice : space.choices()) {
      const uint32_t tuple = choice.tuple_of(point);
      covering[tuple] |= part.cases[number].levels;
      possible[tuple] = true;
    }
  }
  for (size_t level = 0; level < levels.size(); ++level) {
    for (size_t tuple = 0; tuple < covering.size(); ++tuple) {
      levels[level].pairs += covering[tuple] >> level & 1U;
      levels[level].possible_pairs += possible[tuple] ? 1 : 0;
    }
  }
}

}  // namespace

std::vector<LevelTotals> level_totals(const Plan& plan) {
  std::vector<LevelTotals> levels(plan.settings.levels.size());
  for (const MatrixPlan& part : plan.matrices) {
    add_pairs(levels, part);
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
