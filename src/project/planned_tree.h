#pragma once

#include "plan/find_case.h"
#include "plan/space/listing.h"
#include "project/reuse.h"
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

  /// Plans as a `ctest` without filters would there. `list_more` lists the further cases that the
  /// caller needs.
  PlannedTree(const TreeLocation& location, const Overrides& overrides,
              const std::function<void(Plan&)>& list_more);

  /// Lists further cases in the plan. It must come before `fit` and `resume`.
  void list(const std::function<void(Plan&)>& list_more) { list_more(plan_); }

  const Manifest& manifest() const { return location_.manifest; }
  const Plan& plan() const { return plan_; }
  const Suite& suite() const { return suite_; }
  /// Returns what the project's scripts tell CTest, if it has any. The manifest has their tests.
  const std::optional<ProjectSurvey>& survey() const { return survey_; }
  /// Says whether `REUSE` or `BUDGET` is set, so that the plan depends on which cases a run asks
  /// for.
  bool needs_fitting() const { return plan_.settings.budget || !plan_.settings.reuse.empty(); }

  /// Applies those two settings for a run with these filters. `run` must outlive the tree, and
  /// `start` is the id of its journal.
  void fit(const CTestRun& run, Filters& filters, const std::optional<std::string>& start);

  /// Takes this shard's passes from earlier starts as reused, and returns how many. It follows
  /// `fit`, and leaves the shards and the plan's fingerprint as they are.
  size_t resume(const CTestRun& run, Filters& filters, const ResumablePasses& earlier);

  /// Adds the cases that the selection reuses to a start's journal.
  void record_reuse(const Selection& selection, const std::string& journal);

  std::optional<std::string> commonest_doubt() const {
    return reuser_ ? reuser_->commonest_doubt() : std::nullopt;
  }

  /// With `REUSE`, says whether a case that a level takes is reused, and if not why.
  std::optional<std::string> explain_reuse(FoundCase found);

  /// Returns the adopted tests that the project's scripts would give to CTest too.
  std::vector<const ProjectTest*> doubled_tests() const;

  /// Makes another plan of the same matrices, such as for other devices.
  Plan plan_with(const Settings& settings) const;
  /// Says why the plan lacks some matrices' cases.
  std::vector<Error> listing_failures() const;

 private:
  CaseNumbers cases_asked_for(Filters& filters) const;
  Plan plan_for(const Machine& machine, const Settings& settings) const;

  TreeLocation location_;
  Suite suite_;
  Plan plan_;
  std::optional<ProjectSurvey> survey_;
  CTestRun plain_run_ = {};
  std::optional<Reuser> reuser_;
};

}  // namespace gpu_sharding
