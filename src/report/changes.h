#pragma once

#include "base/json.h"
#include "plan/plan.h"
#include "report/style.h"

namespace gpu_sharding {

struct Changes {
  std::string text;
  Json json;
  /// A line that warns if the list was saved for another machine, seed or round. It is empty
  /// otherwise.
  std::string caveat = {};
};

/// Returns what each level gains and loses, in cases and time, against saved output of
/// `list --json`.
Changes changes_since(const Json& saved_list, const Plan& plan, Style style);

}  // namespace gpu_sharding
