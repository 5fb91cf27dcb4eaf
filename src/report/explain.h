#pragma once

#include "base/json.h"
#include "declare/manifest.h"
#include "plan/plan.h"

namespace gpu_sharding {

struct Explanation {
  std::string text;
  Json json;
};

/// Returns each level's decision on the named case, the rule behind it, its shard and its command.
/// Throws with a suggestion if there is no such case.
Explanation explain_case(const Plan& plan, const Manifest& manifest, const std::string& name);

}  // namespace gpu_sharding
