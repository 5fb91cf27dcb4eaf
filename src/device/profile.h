#pragma once

#include "base/json.h"
#include "device/device.h"

namespace gpu_sharding {

/// Returns the profile in the format that `gpu-sharding probe --json` prints and
/// `GPU_SHARDING_DEVICE` reads.
Json profile_to_json(const Profile& profile);
Profile profile_from_json(const Json& json);

// Datasheets use the following functions too.

/// Returns an architecture as text, whether it is written as a string or as a number.
std::string arch_text(const Json& arch);

/// Reads an object of rates by type. An absent member has no rates.
Rates rates_member(const Json& owner, std::string_view key);
Json rates_to_json(const Rates& rates);

}  // namespace gpu_sharding
