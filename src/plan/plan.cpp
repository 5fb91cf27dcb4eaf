#include "plan/plan.h"

#include "base/hash.h"
#include "device/datasheet.h"
#include "plan/apply_rules.h"
#include "plan/budget.h"
#include "plan/costs.h"
#include "plan/fixtures.h"
#include "plan/sample/pools.h"
#include "plan/shard/assign.h"
#include "plan/space/listing.h"
#include "plan/space/pruning.h"
#include "plan/tally.h"
#include "plan/ties.h"
#include "plan/where.h"

namespace gpu_sharding {
namespace {

/// Assigns each selected case to a group of devices, greedily: of the groups that it can run on, it
/// gets the one with the fewest GPUs requested so far for each device.
void spread_over_groups(MatrixPlan& part, const Machine& machine, RuleEvaluator& rules,
                        std::vector<size_t>& used) {
  Case current(*part.set, machine);
  for (CaseNumber number = 0; machine.groups.size() > 1 && number < part.cases.size(); ++number) {
    CasePlan& planned = part.cases[number];
    if (planned.levels == 0 || !planned.on_gpu) continue;
    current.seek(number);
    const Eligibility& eligibility = rules.evaluate(current);
    for (uint8_t group = 0; group < static_cast<uint8_t>(machine.groups.size()); ++group) {
      const bool less_used = used[group] * machine.groups[planned.group].ids.size() <
                             used[planned.group] * machine.groups[group].ids.size();
      if ((eligibility.groups >> group & 1U) != 0 && less_used) planned.group = group;
    }
    used[planned.group] += eligibility.demand.gpus;
  }
}

/// Applies the rules to each matrix. The result says of each whether its own levels are sampled.
std::vector<bool> add_matrices(Plan& plan, const Suite& suite, const Memory& memory) {
  ErrorCollector errors;
  std::vector<bool> is_sampled;
  size_t listed = 0;
  for (const Matrix& matrix : suite.matrices) {
    errors.attempt([&] {
      auto part = plan_by_diagrams(matrix, plan, memory);
      is_sampled.push_back(part.has_value());
      if (!part) {
        refuse_too_many_cases(matrix, static_cast<double>(listed) + matrix.combination_count());
        part = apply_rules(every_combination(matrix), plan.machine, plan.settings);
        estimate_costs_for_budgets(*part, plan);
      }
      listed += part->cases.size();
      plan.matrices.push_back(std::move(*part));
      refuse_too_many_cases(matrix, static_cast<double>(listed));
    });
    if (listed > kMostCases) break;
  }
  errors.throw_if_any();
  return is_sampled;
}

/// Splits the cases for which `levels_of` gives any level. Tied cases are one item, so that they
/// share a shard.
void split_into_shards(Plan& plan, Ties ties,
                       const std::function<LevelSet(const CasePlan&)>& levels_of) {
  for (Tie& tie : ties) {
    const auto is_idle = [&](const CasePlan* member) { return levels_of(*member) == 0; };
    erase_where(tie, is_idle);
  }
  ties.erase(std::remove(ties.begin(), ties.end(), Tie()), ties.end());
  std::set<const CasePlan*> tied;
  for (const Tie& tie : ties) tied.insert(tie.begin(), tie.end());
  std::vector<CasePlan*> selected;
  std::vector<ShardItem> items;
  for (MatrixPlan& part : plan.matrices) {
    for (CasePlan& planned : part.cases) {
      if (levels_of(planned) == 0 || tied.count(&planned) != 0) continue;
      selected.push_back(&planned);
      items.push_back({scramble(planned.name_hash), planned.cost, levels_of(planned)});
    }
  }
  for (const Tie& tie : ties) {
    items.push_back({scramble(tie[0]->name_hash), 0, 0});
    for (const CasePlan* member : tie) {
      items.back().cost += member->cost;
      items.back().levels |= levels_of(*member);
    }
  }
  const std::vector<uint32_t> shards = assign_shards(items, plan.settings.sharding.count);
  for (size_t i = 0; i < selected.size(); ++i) selected[i]->shard = shards[i];
  for (size_t i = 0; i < ties.size(); ++i) {
    for (CasePlan* member : ties[i]) member->shard = shards[selected.size() + i];
  }
}

std::string fingerprint_of(const Plan& plan) {
  uint64_t hash = plan.settings.sharding.count;
  for (const MatrixPlan& part : plan.matrices) {
    // A program may list its cases in another order on each machine, which a sum does not show.
    uint64_t sum = 0;
    for (const CasePlan& planned : part.cases) {
      if (planned.levels == 0) continue;
      const uint64_t place = uint64_t{planned.shard} << 32U | planned.levels;
      if (part.matrix->is_listed_late) {
        sum += scramble(scramble(planned.name_hash) ^ place);
      } else {
        hash = scramble(scramble(hash ^ planned.name_hash) ^ place);
      }
    }
    if (sum != 0) hash = scramble(hash ^ sum);
  }
  return short_hash(hash);
}

}  // namespace

bool Unlisted::speaks_for(const CasePlan& other) const {
  const auto verdict = [](const CasePlan& own) {
    return std::tuple(own.barred, own.pools, own.levels & ~own.pools, own.large, own.on_gpu,
                      own.needs_device_fact, own.serves_fixture);
  };
  return verdict(plan) == verdict(other);
}

double MatrixPlan::count_unlisted(const std::function<bool(const CasePlan&)>& wanted) const {
  double count = 0;
  for (const Unlisted& kind : unlisted) count += !wanted || wanted(kind.plan) ? kind.count : 0;
  return count;
}

double Plan::case_count() const {
  double count = 0;
  for (const MatrixPlan& part : matrices)
    count += static_cast<double>(part.cases.size()) + part.count_unlisted();
  return count;
}

void MatrixPlan::for_each_kind(const std::function<void(const CasePlan&, double)>& visit) const {
  for (const CasePlan& planned : cases) visit(planned, 1);
  for (const Unlisted& kind : unlisted) {
    CasePlan planned = kind.plan;
    if (lacks_device(planned) && are_unlisted_unwanted) planned.barred = Skip::Where;
    if (kind.count > 0) visit(planned, kind.count);
  }
}

std::optional<Skip> Plan::skip_of(const CasePlan& planned) const {
  if (planned.barred) return planned.barred;
  if (planned.cut) return planned.cut;
  const LevelSet wanted = settings.level ? level_bit(*settings.level) : ~LevelSet{0};
  if ((planned.levels & wanted) == 0) {
    return (planned.pools & wanted) != 0 ? Skip::Sampled : Skip::Level;
  }
  if (settings.sharding.chosen.value_or(planned.shard) != planned.shard) return Skip::Shard;
  return planned.is_reused ? std::optional(Skip::Reused) : std::nullopt;
}

bool Plan::deselects() const {
  return settings.large == LargeCases::Only ||
         settings.deselect.value_or(case_count() > kMostCasesShown);
}

Plan make_plan(const Suite& suite, Machine machine, Settings settings, const Memory& memory) {
  if (settings.all_timings) {
    settings.timings =
        std::make_shared<Timings>(timings_for(*settings.all_timings, short_names(machine.kinds())));
  }
  Plan plan{std::move(settings), std::move(machine), {}};
  const std::vector<bool> is_sampled = add_matrices(plan, suite, memory);
  const TiedTests ties = find_ties(plan);
  sample_with_ties(ties.in_levels, [&] { sample_pools(plan, is_sampled, memory); });
  ErrorCollector errors;
  std::vector<size_t> group_use(plan.machine.groups.size());
  std::optional<Error> missing_fact;
  for (MatrixPlan& part : plan.matrices) {
    errors.attempt([&] {
      RuleEvaluator rules(plan.machine, plan.settings);
      spread_over_groups(part, plan.machine, rules, group_use);
      auto missing = estimate_costs(part, plan.machine, plan.settings.timings.get(), false);
      if (!missing_fact) missing_fact = std::move(missing);
    });
  }
  errors.throw_if_any();
  if (missing_fact) {
    missing_fact->message.insert(0, "COST is estimated, because ");
    plan.machine.warnings.push_back(*missing_fact);
  }
  apply_where(plan, ties.in_levels);
  if (plan.settings.sharding.count > 1)
    split_into_shards(plan, ties.in_shards, [](const CasePlan& planned) { return planned.levels; });
  put_fixtures_on_call(plan, suite.plain_fixtures);
  plan.fingerprint = fingerprint_of(plan);
  // A filter may name any of these cases, and must then fail.
  const auto has_unfit = [](const MatrixPlan& part) {
    return part.count_unlisted(lacks_device) > 0;
  };
  if (has_any(plan.matrices, has_unfit) && lacks_usable_device(plan, tally_of(plan)))
    list_cases(plan, lacks_device);
  return plan;
}

void fit_to_run(Plan& plan, const Suite& suite, const CaseNumbers& asked, bool may_take_fewer) {
  for (size_t matrix = 0; matrix < asked.size(); ++matrix) {
    for (const CaseNumber number : asked[matrix]) {
      CasePlan& planned = plan.matrices[matrix].cases[number];
      planned.is_due = !planned.is_reused;
    }
  }
  Ties ties = find_ties(plan).in_shards;
  // Tied cases have one shard, even if only some are asked for.
  const auto is_due = [](const CasePlan* member) { return member->is_due; };
  for (Tie& tie : ties) put_first(tie, is_due);
  if (!(plan.settings.budget && cut_to_budget(plan, ties)) && plan.settings.sharding.count > 1) {
    split_into_shards(plan, ties, [&](const CasePlan& planned) -> LevelSet {
      return !planned.is_due ? 0 : may_take_fewer ? planned.levels : 1;
    });
  }
  for (const Tie& tie : ties) {
    for (CasePlan* member : tie) member->shard = tie[0]->is_due ? tie[0]->shard : member->shard;
  }
  put_fixtures_on_call(plan, suite.plain_fixtures);
  plan.fingerprint = fingerprint_of(plan);
}

void cut_to_directories(Plan& plan, const std::function<bool(size_t)>& is_wanted) {
  const double cases = plan.case_count();
  const size_t matrices = plan.matrices.size();
  for (MatrixPlan& part : std::exchange(plan.matrices, {})) {
    if (!part.matrix->adopted) {
      if (is_wanted(part.matrix->directory)) plan.matrices.push_back(std::move(part));
      continue;
    }
    CaseList list(*part.matrix);
    std::vector<CasePlan> kept;
    Case current(*part.set, plan.machine);
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      current.seek(number);
      if (!is_wanted(current.adopted()->directory.value_or(0))) continue;
      list.add(current.rows());
      kept.push_back(part.cases[number]);
    }
    if (!kept.empty())
      plan.matrices.push_back({part.matrix, std::move(list).finish(), std::move(kept)});
  }
  plan.is_whole = plan.case_count() == cases && (plan.matrices.size() == matrices || is_wanted(0));
}

}  // namespace gpu_sharding
