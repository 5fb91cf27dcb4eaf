#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// What a process is taken to pay for its GPU context, where batches are planned. Public reports
/// give 0.1 to 1 s.
constexpr double kSecondsForContext = 0.3;

/// Gives a cost in seconds to each case that a level takes, and with `pools_too` also to each case
/// in a pool. The cost is the case's timing. Without one, it is the case's `COST` or 1, scaled by
/// how the matrix's timed cases compare with their own declared costs. If a `COST` needs a fact
/// that the device lacks, it is estimated, and the result names the first such fact.
std::optional<Error> estimate_costs(MatrixPlan& part, const Machine& machine,
                                    const Timings* timings, bool pools_too);

/// Estimates the costs of the levels and their pools if a level of the matrix has a `BUDGET`, and
/// otherwise does nothing.
void estimate_costs_for_budgets(MatrixPlan& part, const Plan& plan);

/// Returns how the timings of the matrix's cases compare with their declared costs, whether a plan
/// lists those cases or not. Only the plan's machine and settings are used.
std::optional<double> cost_scale_of(const Matrix& matrix, const Plan& plan);

}  // namespace gpu_sharding
