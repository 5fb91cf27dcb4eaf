#pragma once

#include "device/device.h"

namespace gpu_sharding {

/// Runs the probe program once for each vendor, as children with a time limit. A driver's crash or
/// hang becomes a problem in the result, and hides no other vendor's devices.
Profile detect_devices(const std::string& probe_program, double timeout_seconds);

}  // namespace gpu_sharding
