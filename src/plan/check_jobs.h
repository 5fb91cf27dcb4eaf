#pragma once

#include "declare/manifest.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// Throws if the job of any case that a level takes cannot be made, so that the mistake shows
/// before tests run.
void check_jobs(const Plan& plan, const Manifest& manifest);

}  // namespace gpu_sharding
