#pragma once

#include "device/device.h"

namespace gpu_sharding {

struct PciAddress {
  uint64_t domain;
  uint64_t bus;
  uint64_t device;
};

/// Fills in the clocks that HIP did not give, from AMD SMI or else the older ROCm SMI. Those
/// libraries also count hidden GPUs, so the device is found by its address.
void complete_from_smi(Device& device, const PciAddress& address);

/// Returns the names under which to look for a ROCm library: each version on the loader's path, and
/// then in `ROCM_PATH`, which often is not on that path.
Strings rocm_library(const std::string& stem, const Strings& versions);

}  // namespace gpu_sharding
