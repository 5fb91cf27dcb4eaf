#pragma once

#include "os/process.h"

namespace gpu_sharding::os {

/// Returns the shared libraries that the command's program would load. The program itself never
/// starts: its dynamic loader is asked. A script and a static program have none. Returns nothing
/// if the loader cannot tell, as for a program of another processor or one that lacks a library.
std::optional<Strings> shared_libraries(const Command& command);

}  // namespace gpu_sharding::os
