#pragma once

#include "device/device.h"

// Starting a driver can take seconds, so a build tree keeps the probe's answer. It counts only on
// the same machine, in the same boot, container and control group, with the same environment.
namespace gpu_sharding {

/// Returns nothing unless `folder` has an answer that still counts.
std::optional<Profile> cached_profile(const std::string& folder);

/// Keeps the answer only if it has devices and no fault, because a fault may be gone by the next
/// run.
void cache_profile(const std::string& folder, const Profile& profile);

}  // namespace gpu_sharding
