#include "project/audit.h"

namespace gpu_sharding {
namespace {

std::string basis_text(const std::string& machine, int64_t seed, int64_t round) {
  return cat(machine, ", seed ", seed, " and round ", round);
}

}  // namespace

std::vector<Settings> audited_settings(const Manifest& manifest, const Overrides& overrides,
                                       const Strings& devices) {
  Settings settings = gather_planning_settings(manifest, overrides);
  settings.sharding = {};
  settings.where.reset();
  if (devices.empty()) return {settings};
  // A capability that the build was configured with would make every device the same.
  if (overrides.settings.count("TARGET_CC") == 0) settings.target_cc.reset();
  if (overrides.settings.count("RUNTIME_SM") == 0) settings.runtime_sm.reset();
  std::vector<Settings> each;
  for (const std::string& device : devices) each.emplace_back(settings).device = device;
  return each;
}

Changes changes_since_file(const std::string& path, const Plan& plan, Style style) {
  try {
    const Json list = read_saved_list(path);
    Changes changes = changes_since(list, plan, style);
    const std::string saved_for = basis_text(list.at("machine").string(), list.at("seed").integer(),
                                             list.at("round").integer());
    const std::string now_for =
        basis_text(plan.machine.name(), plan.settings.seed, plan.settings.round);
    if (saved_for != now_for)
      changes.caveat = cat("Note: ", path, " was saved for ", printable(saved_for),
                           "; this plan is for ", printable(now_for), ".\n");
    return changes;
  } catch (const Error& error) {
    throw Error(cat(path, ": ", error.message),
                error.hint.empty() ? "'gpu-sharding list --json' prints this file" : error.hint);
  }
}

}  // namespace gpu_sharding
