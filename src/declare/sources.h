#pragma once

#include "declare/context.h"
#include "declare/discovery.h"

namespace gpu_sharding {

/// An axis from a file, from a program's output, or from a test framework's listing. Without rows,
/// it is either not listed yet or has a failure.
struct SourcedAxis {
  Table table;
  std::optional<ListingFailure> failure = {};
  Listing cases = {};  ///< What else a test framework has said of each row.
};

/// Reads the rows of a `gpu_sharding_param` call with `FILE` or `COMMAND`. A bad file throws.
SourcedAxis source_parameters(const Arguments& call, const Manifest& manifest,
                              const Discovery& discovery);

/// Lists the cases of a test framework's matrix, which `call` declares. `calls` are those that give
/// options to all of its cases, in the order in which they apply.
SourcedAxis source_harness_cases(const Arguments& call, const std::vector<const Arguments*>& calls,
                                 const Manifest& manifest, const Discovery& discovery);

/// Makes the listed cases the matrix's first axis, and marks those that the framework disables.
void add_harness_cases(Matrix& matrix, const Arguments& call, SourcedAxis axis);

}  // namespace gpu_sharding
