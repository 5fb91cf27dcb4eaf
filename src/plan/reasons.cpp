#include "plan/reasons.h"

#include "base/number.h"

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

std::string more_on_barred(const Eligibility& eligibility, const Machine& machine) {
  const Rule rule = eligibility.barred.value_or(Decision()).rule;
  if (rule == Rule::Large) return "; GPU_SHARDING_LARGE=include runs it";
  if (rule != Rule::Arch || eligibility.archs.empty()) return "";
  Strings lists;
  for (const ArchList* list : eligibility.archs) {
    Strings archs;
    for (const Arch& arch : list->archs) archs.push_back(arch.text());
    lists.push_back(join(archs, " or "));
  }
  return cat(": it needs ", join(lists, ", and also "), "; the machine has ", machine.name());
}

std::string outside_level_reason(const Settings& settings) {
  return settings.level ? "non-" + settings.levels[*settings.level] : "in no level";
}

std::string spared_reason(const Settings& settings, Skip skip) {
  if (skip == Skip::Reused) return "passed before with the same key";
  if (skip == Skip::Where) return "GPU_SHARDING_WHERE does not hold";
  return cat("does not fit the budget of ", format_number(settings.budget.value_or(0)), " s");
}

}  // namespace gpu_sharding
