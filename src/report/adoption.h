#pragma once

#include "declare/manifest.h"
#include "declare/suite.h"

namespace gpu_sharding {

/// Returns the lines with which configuring counts the project's own tests.
Strings adoption_summary(const Suite& suite, const Manifest& manifest);

/// Returns what users should know of the project's own tests and configuring could not tell: how
/// many are left out, and which labels `ctest -L` takes for a level's.
Strings adoption_notices(const Suite& suite, const Manifest& manifest, const Strings& levels);

}  // namespace gpu_sharding
