#pragma once

#include "cli/verb.h"

namespace gpu_sharding {

/// Returns the flags `--junit`, `--html`, `--timings` and `--json`.
std::vector<Flag> report_flags();

/// Merges the run, prints the summary and writes what those flags ask for. Returns whether the run
/// passes.
bool report_run(const Strings& paths, const std::optional<std::string>& name,
                const FlagValues& values);

}  // namespace gpu_sharding
