#include "plan/costs.h"

#include "base/number.h"

namespace gpu_sharding {
namespace {

/// Keeps a cost positive and within a float's range, because sampling and sharding divide by it.
float as_cost(double seconds) {
  return static_cast<float>(std::clamp(seconds, 1e-30, 1e30));
}

/// Says whether any case has a cost of its own.
bool add_declared_costs(MatrixPlan& part, const Machine& machine,
                        const std::function<bool(const CasePlan&)>& wanted) {
  constexpr Case::Domain kSeconds = {"a number of seconds that is not negative",
                                     [](const Value& v) { return v.number() >= 0; }};
  const Matrix& matrix = *part.matrix;
  if (!matrix.options.cost && matrix.changes.empty() && !matrix.adopted) return false;
  bool has_any = false;
  Case current(*part.set, machine);
  try {
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      if (!wanted(part.cases[number])) continue;
      current.seek(number);
      current.bind(part.cases[number].group);
      const auto seconds = current.option_decides("COST")
                               ? current.amount(current.options().cost, kSeconds)
                               : parse_float(current.adopted()->property("COST").value_or(""));
      // A test's own COST may be negative, to start it last.
      if (!seconds || *seconds < 0) continue;
      part.cases[number].cost = as_cost(*seconds);
      has_any = true;
    }
  } catch (const UnknownFact&) {
    if (!machine.forgives_unknown_facts) throw;
  }
  return has_any;
}

}  // namespace

// This is a ratio estimator. The matrix's timed cases give the ratio of measured to declared
// seconds, and that ratio scales the declared cost of each case without a timing. `COST` therefore
// only needs to be right in proportion. If no case of the matrix is timed, `COST` is taken as
// seconds.
void estimate_costs(MatrixPlan& part, const Machine& machine, const Timings* timings,
                    bool pools_too) {
  const auto timing_of = [&](const CasePlan& planned) {
    return timings == nullptr || planned.barred ? std::nullopt : timings->find(planned.name_hash);
  };
  for (CasePlan& planned : part.cases) planned.cost = 1;
  const bool has_costs = add_declared_costs(part, machine, [&](const CasePlan& planned) {
    return planned.levels != 0 || (pools_too && planned.pools != 0) || timing_of(planned);
  });
  if (timings == nullptr) return;

  double timed = 0;
  double declared = 0;
  for (const CasePlan& planned : part.cases) {
    if (const auto seconds = timing_of(planned)) {
      timed += *seconds;
      declared += planned.cost;
    }
  }
  // A matrix with neither timings nor a COST gets the median timing of all the other cases.
  const double scale = declared > 0 ? timed / declared : has_costs ? 1 : timings->median();
  for (CasePlan& planned : part.cases)
    planned.cost = as_cost(timing_of(planned).value_or(planned.cost * scale));
}

}  // namespace gpu_sharding
