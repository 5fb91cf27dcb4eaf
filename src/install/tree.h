#pragma once

#include <map>

#include "install/contents.h"

namespace gpu_sharding {

/// The manifest of the installed tree: one configuration, no emulator, no path of this machine, and
/// none of the settings that describe it.
Manifest installed_manifest(Manifest manifest, const Relocation& relocation,
                            const std::string& configuration);

/// The files that are written for the tree, by their place in it.
std::map<std::string, std::string> written_files(const Manifest& installed,
                                                 const std::string& build_folder);

}  // namespace gpu_sharding
