#pragma once

#include "device/device.h"

// Starting a driver can take seconds, so a build tree keeps the probe's answer. It counts only on
// the same machine, in the same boot, container and control group, with the same environment.
namespace gpu_sharding {

std::optional<Profile> cached_profile(const std::string& folder);

/// Keeps an answer that has devices and no fault; any other may be over by the next run.
void cache_profile(const std::string& folder, const Profile& profile);

}  // namespace gpu_sharding
