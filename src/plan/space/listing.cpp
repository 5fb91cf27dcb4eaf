#include "plan/space/listing.h"

#include "plan/apply_rules.h"
#include "plan/case_names.h"
#include "plan/space/examples.h"
#include "plan/space/pruning.h"
#include "plan/variants.h"
#include "plan/where.h"

namespace gpu_sharding {
namespace {

bool is_valid(const CasePlan& planned) {
  return planned.barred != Skip::Invalid;
}

/// Returns how many more cases the plan may list.
double room_in(const Plan& plan) {
  double room = kMostCases;
  for (const MatrixPlan& part : plan.matrices) room -= static_cast<double>(part.cases.size());
  return room;
}

void list_in(Plan& plan, MatrixPlan& part, const std::shared_ptr<const CaseSet>& set) {
  relist(part, set, plan.machine, plan.settings);
  if (plan.settings.where) excuse_missing_devices(plan, part);
}

void list_wanted(Plan& plan, MatrixPlan& part, const Census::Wanted& wanted) {
  const double count = part.count_unlisted(wanted);
  if (count == 0 || count > room_in(plan)) return;
  CaseList cases = list_of(part);
  naming_if_tangled(*part.matrix, [&] {
    Census census(*part.matrix, plan.machine, plan.settings);
    census.add_cases(cases, wanted);
  });
  list_in(plan, part, std::move(cases).finish());
}

void add_listed_and_examples(CaseList& cases, const Plan& plan, const MatrixPlan& part) {
  for_each_case(
      plan, part, [](const CasePlan&) { return true; },
      [&](const Case& current, const CasePlan&) { cases.add(current.rows()); });
  if (part.count_unlisted() == 0) return;
  naming_if_tangled(*part.matrix, [&] {
    Census census(*part.matrix, plan.machine, plan.settings);
    for (const Unlisted& kind : census.kinds()) {
      add_example_of_each_row(cases, census.space(), census.set([&](const CasePlan& own) {
        return kind.speaks_for(own);
      }));
    }
  });
}

/// A template with too many texts names no file of the project, so it needs no examples.
void add_examples_of_paths(CaseList& cases, const Matrix& matrix, const Machine& machine) {
  constexpr size_t kMostFiles = 100'000;
  std::vector<Template> all = matrix.command;
  const auto add = [&](const Options& options) {
    for (const Input& input : options.inputs) all.push_back(input.path);
    for (const auto& [name, value] : options.environment) all.push_back(value);
    if (options.working_directory) all.push_back(*options.working_directory);
  };
  add(matrix.options);
  for (const OptionChange& change : matrix.changes) add(change.options);
  for (const Template& text : all) {
    const std::vector<const Expression*> fields = text.fields();
    if (fields.empty() || (fields.size() == 1 && fields[0]->root.kind == Node::Kind::Parameter))
      continue;
    try {
      add_example_of_each_text(cases, matrix, machine, {text}, kMostFiles);
    } catch (const TooTangled&) {
      continue;
    }
  }
}

std::shared_ptr<const CaseSet> cases_to_survey(const Matrix& matrix, const Plan& plan) {
  if (matrix.combination_count() <= room_in(plan) || !is_worth_diagrams(matrix))
    return every_combination(matrix);
  CaseList cases(matrix);
  naming_if_tangled(matrix, [&] {
    Census census(matrix, plan.machine, plan.settings);
    const auto can_run = [](const CasePlan& planned) { return !planned.barred; };
    if (census.count(can_run) <= room_in(plan)) return census.add_cases(cases, can_run);
    add_example_of_each_row(cases, census.space(), census.set(can_run));
    add_examples_of_paths(cases, matrix, plan.machine);
    if (matrix.variants) add_example_of_each_variant(cases, matrix);
  });
  return std::move(cases).finish();
}

}  // namespace

void list_cases(Plan& plan, const std::function<bool(const CasePlan&)>& wanted) {
  for (MatrixPlan& part : plan.matrices) list_wanted(plan, part, wanted);
}

void list_all_cases(Plan& plan) {
  list_cases(plan, [&](const CasePlan& planned) {
    return plan.case_count() > kMostCases && is_valid(planned);
  });
  for (MatrixPlan& part : plan.matrices) {
    const double count = part.count_unlisted();
    if (count > 0 && count <= room_in(plan)) list_in(plan, part, every_combination(*part.matrix));
  }
}

void list_named_cases(Plan& plan, const Strings& names) {
  for (MatrixPlan& part : plan.matrices) {
    if (part.count_unlisted() == 0) continue;
    const CaseNames reader(*part.matrix);
    std::optional<CaseList> cases;
    for (const std::string& name : names) {
      const auto rows = reader.rows_of(name);
      if (!rows || part.set->find(*rows)) continue;
      if (!cases) cases = list_of(part);
      cases->add(*rows);
    }
    if (cases) list_in(plan, part, std::move(*cases).finish());
  }
}

void list_alike(std::vector<Plan>& plans) {
  for (Plan& plan : plans) list_all_cases(plan);
  for (size_t at = 0; at < plans[0].matrices.size(); ++at) {
    const auto is_whole = [&](const Plan& plan) { return plan.matrices[at].count_unlisted() == 0; };
    if (has_only(plans, is_whole)) continue;
    CaseList cases(*plans[0].matrices[at].matrix);
    for (const Plan& plan : plans) add_listed_and_examples(cases, plan, plan.matrices[at]);
    const auto set = std::move(cases).finish();
    for (Plan& plan : plans) list_in(plan, plan.matrices[at], set);
  }
}

Plan survey_cases(const Suite& suite, Machine machine, Settings settings) {
  Plan plan{std::move(settings), std::move(machine), {}};
  for (const Matrix& matrix : suite.matrices)
    plan.matrices.push_back(
        apply_rules(cases_to_survey(matrix, plan), plan.machine, plan.settings));
  return plan;
}

}  // namespace gpu_sharding
