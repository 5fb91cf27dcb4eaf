#pragma once

#include "ctest/invocation.h"

namespace gpu_sharding {

/// Returns the files of the project's presets, with those that they include. Of files that cannot
/// be read as presets, it returns the two at the top.
Strings preset_files(const std::string& directory);

/// Adds what the invocation's preset says of time limits, repeats and unions, which no listing of
/// CTest's shows. `directory` has the presets' files. Throws `Unanswered`.
void read_preset_files(Invocation& invocation, const std::string& directory);

}  // namespace gpu_sharding
