#include "project/planned_tree.h"

#include "declare/declare.h"
#include "plan/idle_changes.h"
#include "project/devices.h"
#include "project/discovery.h"

namespace gpu_sharding {

PlannedTree::PlannedTree(TreeLocation location, const Settings& settings)
    : location_(std::move(location)) {
  read_generated(location_, settings.configuration);
  const bool has_configuration = settings.is_configuration_given || manifest().multi_config;
  survey_ = read_project_tests(location_, has_configuration ? settings.configuration : "");
  const Machine machine =
      make_machine(gather_profile(settings, manifest(), Probing::Cached), settings);
  suite_ = declare_suite(manifest(), settings,
                         discover_everything(location_.folder, settings.list_timeout, machine));
  if (survey_) suite_.plain_tests += survey_->other_tests;
  plan_ = plan_for(machine, settings);
}

PlannedTree PlannedTree::as_ctest_would(TreeLocation location, const Overrides& overrides) {
  const Settings settings =
      with_scheduled_shard(gather_planning_settings(location.manifest, overrides));
  return {std::move(location), settings};
}

Plan PlannedTree::plan_with(const Settings& settings) const {
  return plan_for(make_machine(gather_profile(settings, manifest(), Probing::Cached), settings),
                  settings);
}

Plan PlannedTree::plan_for(const Machine& machine, const Settings& settings) const {
  Plan plan = make_plan(suite_, machine, settings);
  refuse_idle_changes(plan);
  cut_to_directories(
      plan, [&](size_t directory) { return manifest().is_within(directory, location_.directory); });
  return plan;
}

std::vector<const ProjectTest*> PlannedTree::doubled_tests() const {
  std::vector<const ProjectTest*> tests;
  for (const MatrixPlan& part : plan_.matrices) {
    if (!survey_ || !part.matrix->adopted) continue;
    for_each_case(
        plan_, part, [](const CasePlan&) { return true; },
        [&](const Case& current, const CasePlan&) { tests.push_back(current.adopted()); });
  }
  return tests;
}

std::vector<Error> PlannedTree::listing_failures() const {
  std::vector<Error> errors;
  for (const MatrixPlan& part : plan_.matrices) {
    if (const auto& failure = part.matrix->listing_failure) errors.push_back(failure->error);
  }
  return errors;
}

}  // namespace gpu_sharding
