#pragma once

#include "project/settings.h"
#include "report/changes.h"

namespace gpu_sharding {

/// Returns the settings of each machine to audit: one for each of `devices`, or else this machine.
std::vector<Settings> audited_settings(const Manifest& manifest, const Overrides& overrides,
                                       const Strings& devices);

/// Compares the plan with the file that `list --json` once printed.
Changes changes_since_file(const std::string& path, const Plan& plan, Style style);

}  // namespace gpu_sharding
