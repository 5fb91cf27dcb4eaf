#pragma once

#include "declare/context.h"

namespace gpu_sharding {

/// Adds a `set`, `level`, `mark`, `invalid`, `large` or `xfail` call to its matrix, or to a member
/// of its group. A member's own levels must come first.
void add_rule(Matrix& matrix, const Arguments& arguments, const Context& context);

/// Adds a mark that skips the matrix if its own call has `CONFIGURATIONS` without the current one.
void add_configuration_rule(Matrix& matrix, const Arguments& arguments, const Context& context);

}  // namespace gpu_sharding
