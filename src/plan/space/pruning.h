#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Applies the rules to a matrix and samples its own levels, without walking the product of its
/// axes. The result lists little more than the cases that some level takes, and counts the others.
/// Returns nothing if it is better to walk the product. Only the plan's machine and settings are
/// used.
std::optional<MatrixPlan> plan_by_diagrams(const Matrix& matrix, const Plan& plan,
                                           const Memory& memory);

/// Says whether the matrix has enough combinations and axes for diagrams to beat a walk.
bool is_worth_diagrams(const Matrix& matrix);

/// Throws if a build may not list so many cases, up to and with this matrix's.
void refuse_too_many_cases(const Matrix& matrix, double count);

}  // namespace gpu_sharding
