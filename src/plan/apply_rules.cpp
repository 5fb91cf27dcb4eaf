#include "plan/apply_rules.h"

namespace gpu_sharding {
namespace {

CasePlan record(const Case& current, const Eligibility& eligibility) {
  CasePlan planned;
  planned.large = eligibility.large;
  planned.on_gpu = eligibility.demand.is_on_gpu();
  if (eligibility.barred) current.forgive_options();
  planned.serves_fixture = current.serves_fixture();
  if (eligibility.barred) {
    planned.barred = skip_for(eligibility.barred->rule);
    planned.needs_device_fact = eligibility.barred->rule == Rule::NeedsDeviceFact;
    return planned;
  }
  planned.name_hash = current.name_hash();
  planned.group = eligibility.first_group();
  for (size_t level = 0; level < eligibility.levels.size(); ++level) {
    const Rule rule = eligibility.levels[level].rule;
    if (rule == Rule::Pool) planned.pools |= level_bit(level);
    if (rule == Rule::IncludeMark || rule == Rule::Unbuilt || rule == Rule::RatioOne)
      planned.levels |= level_bit(level);
  }
  return planned;
}

/// Adds to the number of the unlisted cases that are like this one.
void count_unlisted(MatrixPlan& part, const CasePlan& planned, double change) {
  for (Unlisted& kind : part.unlisted) {
    if (kind.speaks_for(planned)) kind.count += change;
  }
}

}  // namespace

MatrixPlan apply_rules(const std::shared_ptr<const CaseSet>& set, const Machine& machine,
                       const Settings& settings) {
  MatrixPlan part{&set->matrix(), set, std::vector<CasePlan>(set->size())};
  RuleEvaluator rules(machine, settings);
  Case current(*set, machine);
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    current.seek(number);
    part.cases[number] = record(current, rules.evaluate(current));
  }
  return part;
}

CasePlan plan_of(const Matrix& matrix, const Rows& rows, const Machine& machine,
                 const Settings& settings) {
  return apply_rules(one_combination(matrix, rows), machine, settings).cases[0];
}

void relist(MatrixPlan& part, const std::shared_ptr<const CaseSet>& set, const Machine& machine,
            const Settings& settings) {
  std::vector<CasePlan> cases(set->size());
  std::vector<bool> is_known(cases.size());
  Rows rows(part.matrix->axes.size());
  for (CaseNumber old = 0; old < part.cases.size(); ++old) {
    part.set->read_rows(old, rows);
    if (const auto number = set->find(rows)) {
      cases[*number] = part.cases[old];
      is_known[*number] = true;
    } else {
      count_unlisted(part, part.cases[old], 1);
    }
  }
  RuleEvaluator rules(machine, settings);
  Case current(*set, machine);
  for (CaseNumber number = 0; number < cases.size(); ++number) {
    if (is_known[number]) continue;
    current.seek(number);
    cases[number] = record(current, rules.evaluate(current));
    count_unlisted(part, cases[number], -1);
  }
  part.set = set;
  part.cases = std::move(cases);
}

CaseList list_of(const MatrixPlan& part, const std::function<bool(const CasePlan&)>& wanted) {
  CaseList list(*part.matrix);
  Rows rows(part.matrix->axes.size());
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    if (wanted && !wanted(part.cases[number])) continue;
    part.set->read_rows(number, rows);
    list.add(rows);
  }
  return list;
}

}  // namespace gpu_sharding
