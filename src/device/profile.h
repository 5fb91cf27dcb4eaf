#pragma once

#include "base/json.h"
#include "device/device.h"

namespace gpu_sharding {

/// The format that `gpu-sharding probe --json` prints and `GPU_SHARDING_DEVICE` reads.
Json profile_to_json(const Profile& profile);
Profile profile_from_json(const Json& json);

// The rest is shared with datasheets.

/// An architecture, which may be written as a number.
std::string arch_text(const Json& arch);

Rates rates_member(const Json& owner, std::string_view key);
Json rates_to_json(const Rates& rates);

}  // namespace gpu_sharding
