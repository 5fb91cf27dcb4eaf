#pragma once

#include "job/job.h"
#include "os/descriptor.h"

namespace gpu_sharding {

/// The devices that a case got without CTest.
struct DeviceChoice {
  Strings shared;  ///< Those of them that another case is using, because too few were free.
  /// While these are open, here or in the case, other choices avoid the devices.
  std::vector<os::Descriptor> claims;
};

/// Makes the job see those of its suitable devices that no other case on this machine is using,
/// whether a `ctest` or `gpu-sharding run` started that case. Other programs' use of a device is
/// not known.
DeviceChoice give_free_devices(Job& job);

}  // namespace gpu_sharding
