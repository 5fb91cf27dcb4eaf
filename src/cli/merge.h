#pragma once

#include "cli/verb.h"

namespace gpu_sharding {

/// `--junit`, `--html`, `--timings` and `--json`.
std::vector<Flag> report_flags();

/// Merges the run, prints the summary and writes what those flags ask for. False if it fails.
bool report_run(const Strings& paths, const std::optional<std::string>& name,
                const FlagValues& values);

}  // namespace gpu_sharding
