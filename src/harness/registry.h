#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// Returns every test framework that this release knows.
const std::vector<const Harness*>& all_harnesses();

/// Returns the harness that a job names. Throws if there is none of that name.
const Harness& harness_named(std::string_view name);

/// Returns the job as a user would run it: as a plain command that asks for its one case.
Job without_harness(Job job);

}  // namespace gpu_sharding
