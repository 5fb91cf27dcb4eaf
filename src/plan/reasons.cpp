#include "plan/reasons.h"

namespace gpu_sharding {

std::string barred_reason(const Case& current, const Eligibility& eligibility,
                          const Decision& barred) {
  if (barred.reason != nullptr) return current.expand(*barred.reason);
  switch (barred.rule) {
    case Rule::Invalid: return "invalid params combination";
    case Rule::Arch: return "arch not matched";
    case Rule::Resources: return "needs " + eligibility.demand.description();
    case Rule::NeedsDeviceFact: return "a rule needs a device fact, and there is no device";
    case Rule::Large: return "large case";
    default: return "not a large case";
  }
}

std::string outside_level_reason(const Settings& settings) {
  return settings.level ? "non-" + settings.levels[*settings.level] : "in no level";
}

}  // namespace gpu_sharding
