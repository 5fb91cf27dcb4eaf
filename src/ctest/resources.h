#pragma once

#include "plan/demand.h"

// CTest allocates the devices. Each has 100 slots, and each kind of device is a resource type of
// its own, so that a case lands only on the kind that it was planned for.
namespace gpu_sharding {

/// Writes the resource spec below `folder`, and returns the commands that make CTest use it unless
/// the user has named one.
std::string resource_spec_script(const Machine& machine, const std::string& folder);

/// Returns the `RESOURCE_GROUPS` of a case that needs devices of this group.
std::string resource_groups(const Machine& machine, size_t group, const Demand& demand);

}  // namespace gpu_sharding
