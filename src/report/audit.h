#pragma once

#include "base/json.h"
#include "plan/plan.h"
#include "report/style.h"

namespace gpu_sharding {

struct AuditReport {
  std::string text;
  Json::Array matrices;
  /// The count of matrices and values that run in no level, and of rules that never hold.
  size_t findings = 0;
};

/// Reports what never runs. `plans` are of one suite, each for a different machine.
AuditReport audit_report(const std::vector<Plan>& plans, Style style);

}  // namespace gpu_sharding
