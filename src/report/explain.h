#pragma once

#include "base/json.h"
#include "declare/manifest.h"
#include "plan/find_case.h"
#include "plan/plan.h"

namespace gpu_sharding {

struct Explanation {
  std::string text;
  Json json;
};

/// Says why the case runs or does not. `reuse` says whether it is reused, and if not why.
Explanation explain_case(const Plan& plan, const Manifest& manifest, FoundCase found,
                         const std::optional<std::string>& reuse);

}  // namespace gpu_sharding
