#pragma once

#include "declare/manifest.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// The first of the matrix's `xfail` rules that holds for the case.
const XfailRule* xfail_rule(const Case& current);

/// The case's commands and options, with every template expanded.
Job make_job(const Plan& plan, const Manifest& manifest, const Case& current);

/// Returns the most cases that a process which runs this case may run.
size_t batch_limit(const Plan& plan, const Case& current);

/// Finds the errors in making the jobs of the cases that some level takes.
void check_jobs(const Plan& plan, const Manifest& manifest);

}  // namespace gpu_sharding
