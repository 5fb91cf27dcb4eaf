#pragma once

#include <string>

namespace gpu_sharding::os {

// What the system tells of GPUs without a driver being loaded. The text is only for comparing.

/// Returns the versions of the vendors' kernel modules.
std::string kernel_driver_versions();

/// Returns the models of the NVIDIA and AMD GPUs that the kernel has, visible or not.
std::string kernel_device_models();

}  // namespace gpu_sharding::os
