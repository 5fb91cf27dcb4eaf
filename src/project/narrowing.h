#pragma once

#include "project/single_case.h"
#include "report/narrowing.h"

namespace gpu_sharding {

/// Runs the named case and others of its matrix, to find the condition under which they fail.
/// `tell` takes a line for each run.
NarrowedCase narrow_case(PlannedTree& tree, const std::string& name, size_t most_runs,
                         const Sink& tell);

}  // namespace gpu_sharding
