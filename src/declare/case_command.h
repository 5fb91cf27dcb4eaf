#pragma once

#include "declare/context.h"

namespace gpu_sharding {

// The command line that a matrix's cases run.

/// Adds the names in the call's `COMMAND` that may be targets to the matrix's `programs`.
void add_programs(Matrix& matrix, const Arguments& call);

/// Sets the matrix's command from its `gpu_sharding_add_*` call.
void read_command(Matrix& matrix, const Arguments& arguments, const Context& context);

}  // namespace gpu_sharding
