#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Returns a variable's value, or nothing if it is not set.
using VariableReader = std::function<std::optional<std::string>(const std::string&)>;

/// Applies the items of CTest's `ENVIRONMENT_MODIFICATION`, such as `PATH=path_list_prepend:/x`, to
/// the variables that `inherited` gives. Returns the changes: `NAME=value` sets a variable, and
/// `NAME` removes it. Throws for an item that CTest would refuse.
Strings modified_environment(const Strings& items, const VariableReader& inherited);

/// Returns a reader of the variables as they are after such changes.
VariableReader after_changes(Strings changes, VariableReader inherited);

}  // namespace gpu_sharding
