#pragma once

#include "device/datasheet.h"

namespace gpu_sharding {

/// Returns the devices of a machine that is described as `H100`, `8xMI300X` or `2xH100,T4`. Throws
/// for an unknown name.
std::vector<Device> named_devices(std::string_view description, const Datasheets& sheets);

/// Gives the device the bandwidth and rates that it lacks, from its datasheet at its own clocks. A
/// slice of a card, such as a MIG instance, gets nothing from the card's datasheet.
void add_rates(Device& device, const Datasheets& sheets);

}  // namespace gpu_sharding
