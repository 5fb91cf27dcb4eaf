#pragma once

#include "base/text.h"

namespace gpu_sharding {

// Paths as text. Nothing here looks at a file.

/// Says whether `path` is `folder` or lies below it.
bool is_at_or_below(std::string_view path, std::string_view folder);

/// Returns `path` as it is if it is absolute, and else with `base` before it.
std::string path_from(const std::string& base, const std::string& path);

/// Returns `path` without `.`, `..` or a final slash. A relative one counts from `base`, which is
/// absolute.
std::string normal_path(const std::string& path, const std::string& base);

}  // namespace gpu_sharding
