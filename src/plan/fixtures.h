#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// Sets `is_on_call`. A matrix's set-ups and clean-ups always are. Adopted ones can be many and
/// slow, and a `ctest` without filters runs all that are enabled, so they are on call only if a
/// test that may run here requires them. `required` are the fixtures of the plain tests.
void put_fixtures_on_call(Plan& plan, std::set<std::string> required);

}  // namespace gpu_sharding
