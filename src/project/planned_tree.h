#pragma once

#include "plan/plan.h"
#include "project/settings.h"
#include "project/tree.h"

namespace gpu_sharding {

/// A tree's matrices and its plan. The plan is made for the whole tree, and then cut down to the
/// directory and what lies below it.
class PlannedTree {
 public:
  PlannedTree(TreeLocation location, const Settings& settings);
  PlannedTree(const PlannedTree&) = delete;
  PlannedTree& operator=(const PlannedTree&) = delete;

  /// Plans with the settings that `ctest` would have there.
  static PlannedTree as_ctest_would(TreeLocation location, const Overrides& overrides);

  const Manifest& manifest() const { return location_.manifest; }
  const Plan& plan() const { return plan_; }
  const Suite& suite() const { return suite_; }
  /// Returns what the project's scripts tell CTest, if it has any. The manifest has their tests.
  const std::optional<ProjectSurvey>& survey() const { return survey_; }
  /// Returns the adopted tests that the project's scripts would give to CTest too.
  std::vector<const ProjectTest*> doubled_tests() const;

  /// Makes another plan of the same matrices, such as for other devices.
  Plan plan_with(const Settings& settings) const;
  /// Says why the plan lacks some matrices' cases.
  std::vector<Error> listing_failures() const;

 private:
  Plan plan_for(const Machine& machine, const Settings& settings) const;

  TreeLocation location_;
  Suite suite_;
  Plan plan_;
  std::optional<ProjectSurvey> survey_;
};

}  // namespace gpu_sharding
