#pragma once

#include <map>

#include "install/contents.h"

namespace gpu_sharding {

/// Returns the manifest of the installed tree. It has one configuration, no emulator, no path of
/// this machine, and none of the settings that describe this machine.
Manifest installed_manifest(Manifest manifest, const Relocation& relocation,
                            const std::string& configuration);

/// Returns the content of each file that is generated for the tree, by its place in the tree.
std::map<std::string, std::string> written_files(const Manifest& installed,
                                                 const std::string& build_folder);

}  // namespace gpu_sharding
