#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Returns what the selection rules say of each case of the set, short of sampling.
MatrixPlan apply_rules(const std::shared_ptr<const CaseSet>& set, const Machine& machine,
                       const Settings& settings);

/// Does the same for one combination.
CasePlan plan_of(const Matrix& matrix, const Rows& rows, const Machine& machine,
                 const Settings& settings);

/// Gives the part a set that has these of its cases, and perhaps others. Those that it had keep
/// their plans, and it keeps count of those that it does not list.
void relist(MatrixPlan& part, const std::shared_ptr<const CaseSet>& set, const Machine& machine,
            const Settings& settings);

/// Returns a list of the part's cases of which `wanted` is true, or of all.
CaseList list_of(const MatrixPlan& part, const std::function<bool(const CasePlan&)>& wanted = {});

}  // namespace gpu_sharding
