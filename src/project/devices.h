#pragma once

#include "device/datasheet.h"
#include "project/settings.h"

namespace gpu_sharding {

/// Returns the user's datasheets, and then the built-in ones that they do not replace. A
/// replacement inherits the built-in datasheet's aliases.
Datasheets gather_datasheets(const Settings& settings, const Manifest& manifest);

/// Returns the warnings about the user's datasheets.
std::vector<Error> datasheet_warnings(const Datasheets& sheets);

/// Returns the path of `gpu-sharding-probe`, which lies beside this program.
std::string probe_program();

enum class Probing { Fresh, Cached };

/// Returns the devices that `DEVICE` names, or else those that the probe finds, with their rates.
Profile gather_profile(const Settings& settings, const Manifest& manifest, Probing probing);

}  // namespace gpu_sharding
