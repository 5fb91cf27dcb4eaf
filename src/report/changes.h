#pragma once

#include "base/json.h"
#include "plan/plan.h"
#include "report/style.h"

namespace gpu_sharding {

struct Changes {
  std::string text;
  Json json;
  std::string caveat =
      {};  ///< A line that says if the list was saved for another machine, seed or round.
};

/// What each level gains and loses, in cases and time, against what `list --json` once printed.
Changes changes_since(const Json& saved_list, const Plan& plan, Style style);

}  // namespace gpu_sharding
