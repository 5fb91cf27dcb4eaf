#pragma once

#include "project/reply.h"

namespace gpu_sharding {

/// Returns the code with which `cmake --install` installs the tree of one `gpu_sharding_install`
/// call. It calls the functions of `detail/install_tree.cmake`. `folder` is the build tree's
/// `gpu-sharding` folder, and `call` is the call's number in the manifest.
Reply installation_code(const std::string& folder, size_t call, const std::string& configuration);

}  // namespace gpu_sharding
