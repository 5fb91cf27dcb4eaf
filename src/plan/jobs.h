#pragma once

#include "declare/manifest.h"
#include "job/environment_modification.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// Returns the first of the matrix's `xfail` rules that holds for the case, or null.
const XfailRule* xfail_rule(const Case& current);

/// Returns the case's commands and options, with every template expanded.
Job make_job(const Plan& plan, const Manifest& manifest, const Case& current);

/// Does the same for a run without CTest, so the job also has the variables that CTest would set.
Job standalone_job(const Plan& plan, const Manifest& manifest, const Case& current,
                   const VariableReader& inherited);

/// Returns the changes that CTest makes to the environment, by the case's properties.
Strings ctest_environment(const Case& current, const VariableReader& inherited);

/// Returns the absolute paths of the case's `INPUTS`.
Strings inputs_of(const Case& current);

/// Returns how many of the last words of the case's job its worker gets with each case. They begin
/// at the first argument that has braces, but never before the variant.
size_t worker_arguments_of(const Plan& plan, const Case& current, const Job& job);

/// Returns the `PROCESSORS` that the case's options ask for.
std::optional<size_t> cpus_of(const Case& current);

/// Returns the most cases that a process which runs this case may run.
size_t batch_limit(const Plan& plan, const Case& current);

}  // namespace gpu_sharding
