#include "plan/costs.h"

#include "base/number.h"
#include "device/estimate.h"
#include "plan/apply_rules.h"
#include "plan/case_names.h"

namespace gpu_sharding {
namespace {

/// Keeps a cost positive and within a float's range, because sampling and sharding divide by it.
float as_cost(double seconds) {
  return static_cast<float>(std::clamp(seconds, 1e-30, 1e30));
}

Machine estimated_machine_of(Machine machine) {
  for (DeviceGroup& group : machine.groups) group.device = with_estimated_rates(group.device);
  return machine;
}

std::optional<double> declared_cost(Case& current, CaseNumber number, size_t group) {
  constexpr Case::Domain kSeconds = {"a number of seconds that is not negative",
                                     [](const Value& v) { return v.number() >= 0; }};
  current.seek(number);
  current.bind(group);
  const auto seconds = current.option_decides("COST")
                           ? current.amount(current.options().cost, kSeconds)
                           : parse_float(current.adopted()->property("COST").value_or(""));
  // A test's own COST may be negative, to start it last.
  return seconds && *seconds >= 0 ? seconds : std::nullopt;
}

struct DeclaredCosts {
  bool has_any = false;          ///< Whether any case has a cost of its own.
  std::optional<Error> missing;  ///< The first fact that a `COST` needed and the device lacks.
};

// A cost decides only the balance, so no missing fact stops the plan. From the first one on, costs
// are evaluated with estimated rates. A case that lacks a fact even then gets the others' mean.
DeclaredCosts add_declared_costs(MatrixPlan& part, const Machine& machine,
                                 const std::function<bool(const CasePlan&)>& wanted) {
  const Matrix& matrix = *part.matrix;
  DeclaredCosts found;
  if (!matrix.options.cost && matrix.changes.empty() && !matrix.adopted) return found;
  const Machine estimated_machine = estimated_machine_of(machine);
  Case exact(*part.set, machine);
  Case estimated(*part.set, estimated_machine);
  const auto cost_of = [&](CaseNumber number, size_t group) {
    try {
      if (!found.missing) return declared_cost(exact, number, group);
    } catch (const UnknownFact& error) {
      if (machine.forgives_unknown_facts) throw;
      found.missing = error;
    }
    return declared_cost(estimated, number, group);
  };
  std::vector<CasePlan*> unknown;
  double sum = 0;
  double count = 0;
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    CasePlan& planned = part.cases[number];
    try {
      const auto seconds = wanted(planned) ? cost_of(number, planned.group) : std::nullopt;
      if (!seconds) continue;
      planned.cost = as_cost(*seconds);
      sum += planned.cost;
      ++count;
    } catch (const UnknownFact&) {
      if (machine.forgives_unknown_facts) break;
      unknown.push_back(&planned);
    }
  }
  found.has_any = count > 0;
  for (CasePlan* planned : unknown) planned->cost = found.has_any ? as_cost(sum / count) : 1;
  return found;
}

std::optional<double> timing_of(const CasePlan& planned, const Timings* timings) {
  return timings == nullptr || planned.barred ? std::nullopt : timings->find(planned.name_hash);
}

/// Returns the ratio of measured to declared seconds. The timed cases must have their declared
/// costs.
std::optional<double> timed_over_declared(const MatrixPlan& part, const Timings& timings) {
  double timed = 0;
  double declared = 0;
  for (const CasePlan& planned : part.cases) {
    if (const auto seconds = timing_of(planned, &timings)) {
      timed += *seconds;
      declared += planned.cost;
    }
  }
  return declared > 0 ? std::optional(timed / declared) : std::nullopt;
}

}  // namespace

std::optional<double> cost_scale_of(const Matrix& matrix, const Plan& plan) {
  if (!plan.settings.timings) return std::nullopt;
  CaseList cases(matrix);
  const CaseNames names(matrix);
  for (const std::string& name : plan.settings.timings->names_from(matrix.label + "/")) {
    if (const auto rows = names.rows_of(name)) cases.add(*rows);
  }
  MatrixPlan part = apply_rules(std::move(cases).finish(), plan.machine, plan.settings);
  add_declared_costs(part, plan.machine, [](const CasePlan& planned) { return !planned.barred; });
  return timed_over_declared(part, *plan.settings.timings);
}

// This is a ratio estimator. The matrix's timed cases give the ratio of measured to declared
// seconds, and that ratio scales the declared cost of each case without a timing. `COST` therefore
// only needs to be right in proportion. If no case of the matrix is timed, `COST` is taken as
// seconds.
std::optional<Error> estimate_costs(MatrixPlan& part, const Machine& machine,
                                    const Timings* timings, bool pools_too) {
  for (CasePlan& planned : part.cases) planned.cost = 1;
  const auto [has_costs, missing] = add_declared_costs(part, machine, [&](const CasePlan& planned) {
    return planned.levels != 0 || (pools_too && planned.pools != 0) || timing_of(planned, timings);
  });
  if (timings == nullptr) return missing;
  const auto measured = part.cost_scale ? part.cost_scale : timed_over_declared(part, *timings);
  // A matrix with neither timings nor a COST gets the median timing of all the other cases.
  const double scale = measured.value_or(has_costs ? 1 : timings->median());
  for (CasePlan& planned : part.cases)
    planned.cost = as_cost(timing_of(planned, timings).value_or(planned.cost * scale));
  return missing;
}

void estimate_costs_for_budgets(MatrixPlan& part, const Plan& plan) {
  if (part.matrix->has_budget())
    estimate_costs(part, plan.machine, plan.settings.timings.get(), true);
}

}  // namespace gpu_sharding
