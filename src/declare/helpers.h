#pragma once

#include "declare/arguments.h"
#include "expr/scope.h"

namespace gpu_sharding {

/// Adds the helper that a call of `gpu_sharding_define` defines.
void add_helper(Definitions& helpers, const Arguments& arguments);

/// Returns the expression of the manifest's last call, which is `gpu_sharding_eval`, resolved
/// against the helpers before it.
Expression declare_eval(const Manifest& manifest);

}  // namespace gpu_sharding
