#pragma once

#include "cli/verb.h"
#include "project/planned_tree.h"

namespace gpu_sharding {

/// Returns `--test-dir`, `-C`, `--json` and the flags that stand for settings, without those that
/// `except` names.
std::vector<Flag> planning_flags(const Strings& except = {});

/// Returns what those flags say about the settings.
Overrides overrides_from(const FlagValues& values, const Strings& except = {});

/// Plans the tree that the flags name, as `ctest` would.
PlannedTree planned_tree(const FlagValues& values, const std::function<void(Plan&)>& list_more);

}  // namespace gpu_sharding
