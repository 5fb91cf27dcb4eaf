#include "project/planned_tree.h"

#include "declare/declare.h"
#include "project/devices.h"
#include "project/discovery.h"

namespace gpu_sharding {

PlannedTree::PlannedTree(TreeLocation location, const Settings& settings)
    : location_(std::move(location)) {
  read_generated(location_, settings.configuration);
  suite_ = declare_suite(manifest(), settings,
                         discover_everything(location_.folder, settings.list_timeout));
  plan_ = plan_with(settings);
}

PlannedTree PlannedTree::as_ctest_would(TreeLocation location, const Overrides& overrides) {
  const Settings settings =
      with_scheduled_shard(gather_planning_settings(location.manifest, overrides));
  return {std::move(location), settings};
}

Plan PlannedTree::plan_with(const Settings& settings) const {
  Plan plan = make_plan(
      suite_, make_machine(gather_profile(settings, manifest(), Probing::Cached), settings),
      settings);
  const auto is_outside = [&](const MatrixPlan& part) {
    return !manifest().is_within(part.matrix->directory, location_.directory);
  };
  auto& parts = plan.matrices;
  parts.erase(std::remove_if(parts.begin(), parts.end(), is_outside), parts.end());
  return plan;
}

std::vector<Error> PlannedTree::listing_failures() const {
  std::vector<Error> errors;
  for (const MatrixPlan& part : plan_.matrices) {
    if (const auto& failure = part.matrix->listing_failure) errors.push_back(failure->error);
  }
  return errors;
}

}  // namespace gpu_sharding
