#pragma once

#include <set>

#include "base/text.h"

namespace gpu_sharding {

/// Returns each part of an argument that may be a path, as in `--data=a.bin,b.bin`, `@list`,
/// `-Ifolder` or a shell's command. A path with a wildcard stands for the folder before that.
std::set<std::string> possible_paths(std::string_view word);

}  // namespace gpu_sharding
