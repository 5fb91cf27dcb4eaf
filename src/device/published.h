#pragma once

#include "device/datasheet.h"

namespace gpu_sharding {

/// The devices of a machine described as `H100`, `8xMI300X` or `2xH100,T4`.
std::vector<Device> named_devices(std::string_view description, const Datasheets& sheets);

/// Gives the device the bandwidth and rates that it lacks, from its datasheet at its own clocks.
/// A slice of a card gets none of the card's.
void add_rates(Device& device, const Datasheets& sheets);

}  // namespace gpu_sharding
