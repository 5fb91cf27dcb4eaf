#pragma once

#include <set>

#include "ctest/invocation.h"
#include "plan/tally.h"

namespace gpu_sharding {

/// A case that a selection has.
struct SelectedCase {
  CaseNumber number = 0;
  uint32_t labels = 0;  ///< A position in `Selection::label_lists`.
  bool enabled = true;
  /// Whether `-R` and `-E` let its name through. CTest sees only a batch's name, so we apply them.
  bool passes_name_filters = true;
};

struct MatrixSelection {
  const MatrixPlan* part = nullptr;
  /// The cases that all shards together will run, if each is started with this one's filters. Where
  /// those are unknown, it has every case that the plan selects. Each has the labels that it would
  /// have in this shard.
  std::vector<SelectedCase> expected = {};
  /// The cases that this CTest is told of. In a big suite they are only those that it may run.
  std::vector<SelectedCase> registered = {};

  bool can_run = false;       ///< Some case is barred by no rule.
  bool runs_here = false;     ///< The plan gives some case to this shard.
  bool lacks_device = false;  ///< Some case has no device that suits it.
};

/// One of our own tests, which keep a run that tests nothing from passing in silence.
struct Guard {
  enum class Kind { NoDevice, NothingSelected, EmptyLevel, EmptyShard, CannotList, NoSetUp };

  Kind kind;
  std::string name;
  Verdict verdict;
  std::string message;
  Strings labels;
  std::optional<std::string> fixture = {};  ///< The fixture whose set-up it stands in for.
};

/// What one `ctest` will run. It is worked out once, and the tests, the guards and the roster are
/// all made from it, so that they cannot disagree. It refers to its plan.
struct Selection {
  const Plan* plan = nullptr;
  std::vector<MatrixSelection> matrices;
  std::vector<Strings> label_lists;
  std::vector<Guard> guards;

  /// The shards that this start is to run. A filter on a shard's label narrows them.
  std::vector<uint32_t> shards;
  /// It is the same for two starts if they expect the same cases.
  uint64_t expected_hash = 0;
  /// Whether the filters are known to match a case of any shard.
  bool matches_a_case = false;

  Tally tally;
  std::vector<LevelSet> levels_of_shard;  ///< The levels in which each shard has a case.
  /// Whether cases lack a device because the machine has none for them at all, or has lost one.
  bool has_no_usable_device = false;
  /// Whether the filters are known to match one of those cases, if it had a device.
  bool asks_for_case_without_device = false;

  const Strings& labels_of(const SelectedCase& selected) const {
    return label_lists[selected.labels];
  }
  /// Returns the labels of all the shards that the settings give to this start.
  Strings shard_labels() const;
};

/// Selects what the plan and CTest's filters both ask for. Throws if the filters would hide a
/// guard.
Selection select_cases(const Plan& plan, const Invocation& invocation);

/// Selects the named cases alone, whatever their level and shard, and the fixtures. It expects no
/// case, because the start that failed has done so. Throws if a case can no longer run.
Selection select_for_rerun(const Plan& plan, const Invocation& invocation,
                           const std::set<std::string>& names);

}  // namespace gpu_sharding
