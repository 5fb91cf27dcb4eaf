#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// Lists a program's cases, or takes them from `folder` if neither the program, its shared
/// libraries nor the environment have changed since they were listed.
Listing cached_listing(const Harness& harness, const Lister& lister, const std::string& folder,
                       double timeout);

}  // namespace gpu_sharding
