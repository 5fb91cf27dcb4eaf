#pragma once

#include "declare/discovery.h"
#include "plan/machine.h"

namespace gpu_sharding {

/// Reads tables from files only, which is all that can be done before anything is built.
Discovery discover_files();

/// Runs listing programs too, each for at most `timeout` seconds. The listings of test frameworks
/// are kept in `folder` until the program changes.
Discovery discover_everything(const std::string& folder, double timeout, const Machine& machine);

}  // namespace gpu_sharding
