#pragma once

#include "ctest/invocation.h"

namespace gpu_sharding {

/// Returns the two files in which CMake looks for a project's presets, the user's first. They need
/// not exist, and they may include others.
Strings top_preset_files(const std::string& directory);

/// Adds what the invocation's preset says of time limits, repeats and unions, which no listing of
/// CTest's shows. `directory` has the presets' files. Throws `Unanswered`.
void read_preset_files(Invocation& invocation, const std::string& directory);

}  // namespace gpu_sharding
