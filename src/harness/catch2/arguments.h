#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Says whether the words have one of these options, as `--name`, `--name=value` or `--name:value`.
bool has_catch2_option(const Strings& words, const Strings& names);

/// Returns the words without these options and their values.
Strings without_catch2_options(const Strings& words, const Strings& names);

/// Throws if a user's arguments would replace the launcher's report, or change which cases run.
void check_catch2_arguments(const Strings& words);

}  // namespace gpu_sharding
