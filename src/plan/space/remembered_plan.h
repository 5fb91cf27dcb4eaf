#pragma once

#include "plan/plan.h"

// A matrix's sampled plan, as a memory keeps it. Only the plan's machine and settings are used.
namespace gpu_sharding {

/// Does nothing if the part lists so many cases that making it again takes little longer.
void remember_plan(const MatrixPlan& part, const Plan& plan, const Memory& memory);

std::optional<MatrixPlan> recall_plan(const Matrix& matrix, const Plan& plan, const Memory& memory);

}  // namespace gpu_sharding
