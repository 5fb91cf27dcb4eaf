#pragma once

#include <deque>
#include <set>

#include "ctest/filters.h"
#include "plan/tally.h"

namespace gpu_sharding {

/// A case that a selection has.
struct SelectedCase {
  CaseNumber number = 0;
  const Strings* labels = nullptr;  ///< It is one of `Selection::label_lists`.
  bool enabled = true;
  /// Whether the filters let its own name through. CTest sees only a batch's name.
  bool passes_filters = true;
};

struct MatrixSelection {
  const MatrixPlan* part = nullptr;
  /// The cases that all shards together will run, if each is started with this one's filters. Each
  /// has the labels that it would have in this shard.
  std::vector<SelectedCase> expected = {};
  /// The cases that this CTest is told of. In a big suite they are only those that it may run.
  std::vector<SelectedCase> registered = {};

  /// The cases that this CTest asks for, and that its shards record as reused.
  std::vector<SelectedCase> reused = {};
  bool lacks_device = false;  ///< Some case has no device that suits it.
};

/// Which of a plan's cases one `ctest` is about. It is worked out once, and the tests, the guards
/// and the roster are all made from it, so that they cannot disagree. It refers to its plan.
struct Selection {
  const Plan* plan = nullptr;
  std::vector<MatrixSelection> matrices;
  std::deque<Strings> label_lists;
  /// The shards that this start is to run. A filter on a shard's label narrows them.
  std::vector<uint32_t> shards;

  Tally tally;
  std::vector<LevelSet> levels_of_shard;  ///< The levels in which each shard has a case.
  /// Whether cases lack a device because the machine has none for them at all, or has lost one.
  bool has_no_usable_device = false;

  Selection() = default;
  Selection(Selection&&) = default;  ///< A copy would refer to the original's labels.

  /// Counts the registered cases that get through the filters, or with `all` every enabled one.
  /// Adopted tests are left out, because they never share a test.
  size_t count_cases_to_run(bool all) const;

  /// Returns the labels of all the shards that the settings give to this start.
  Strings shard_labels() const;
};

/// Selects what the plan and CTest's filters both ask for.
Selection select_cases(const Plan& plan, Filters& filters);

/// Selects the named cases alone, whatever their level and shard, and the fixtures. It expects no
/// case, because the start that failed has done so. Throws if a case can no longer run.
Selection select_for_rerun(const Plan& plan, const std::set<std::string>& names);

}  // namespace gpu_sharding
