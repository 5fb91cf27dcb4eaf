#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// What never runs of one matrix, on any of several machines.
struct MatrixAudit {
  /// A row of an axis that never runs in at least one level.
  struct DeadValue {
    std::string text;    ///< `dtype=f8`, or `m=64, n=128` for parameters that vary together.
    std::string reason;  ///< Why the row's case that comes nearest to running does not run.
    Skip skip;
    LevelSet levels;  ///< The levels in which it runs on no machine.
  };
  /// A rule whose condition holds for no case.
  struct IdleRule {
    Place place;
    std::string text;
  };

  const Matrix* matrix = nullptr;
  std::vector<LevelSet> levels_of_case;  ///< The levels in which each case runs on some machine.
  std::vector<bool> valid;               ///< Whether each case is valid on some machine.
  double valid_count = 0;
  /// How many of those are not listed, on the machine that has most of them.
  double unlisted_valid = 0;
  std::vector<DeadValue> dead_values;
  std::vector<IdleRule> idle_rules;
};

/// Returns an audit of each matrix. `plans` are of one suite, each for a different machine,
/// and `list_alike` has been applied to them.
std::vector<MatrixAudit> audit_plans(const std::vector<Plan>& plans);

}  // namespace gpu_sharding
