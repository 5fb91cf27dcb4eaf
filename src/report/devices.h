#pragma once

#include "device/datasheet.h"

namespace gpu_sharding {

/// Returns a table of the devices, and then why any vendor has none.
std::string format_profile(const Profile& profile);

std::string format_datasheet(const Datasheet& sheet);

/// Returns a table of the datasheets' names, architectures and aliases.
std::string format_datasheet_index(const Datasheets& sheets);

}  // namespace gpu_sharding
