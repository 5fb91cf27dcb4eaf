#pragma once

#include "cli/verb.h"
#include "project/reports.h"

namespace gpu_sharding {

/// Returns the flags that say what a merge checks and writes.
std::vector<Flag> report_flags();

/// Reads those flags, and throws if they are wrong.
MergeOptions merge_options_from(const FlagValues& values);

/// Returns the paths of the positional argument `results`, or else the tree's folder of results.
Strings results_from(const FlagValues& values);

/// Merges the run, prints the summary and writes what those flags ask for. Returns whether the run
/// passes.
bool report_run(const Strings& paths, const std::optional<std::string>& name,
                const FlagValues& values);

}  // namespace gpu_sharding
