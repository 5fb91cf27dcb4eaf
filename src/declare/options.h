#pragma once

#include "declare/context.h"

namespace gpu_sharding {

/// Returns the last of the calls that has the keyword, or else the last of all.
const Arguments& last_call_with(const std::vector<const Arguments*>& calls,
                                std::string_view keyword);

/// If one of the calls has `RANKS`, gives the matrix the derived parameter `ranks`, unless it has
/// one of that name. Says whether one has.
bool add_ranks_parameter(const Matrix& matrix, Definitions& derived,
                         const std::vector<const Arguments*>& calls);

/// Returns the options of a matrix. `calls` are the defaults that apply to it, the farthest first,
/// and then its own call.
Options read_options(const std::vector<const Arguments*>& calls, const Context& context);

/// Adds a `gpu_sharding_set` call to the matrix.
void add_option_change(Matrix& matrix, const Arguments& call, const Context& context);

/// Applies the options that `change` has.
void apply_change(Options& options, const Options& change);

/// Checks what can be checked of a `gpu_sharding_defaults` call without a matrix.
void check_defaults(const Arguments& arguments);

}  // namespace gpu_sharding
