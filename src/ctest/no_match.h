#pragma once

#include "ctest/selection.h"

namespace gpu_sharding {

/// Throws if this CTest's filters would leave it no test to run, which CTest itself would pass.
/// `script` registers our tests, of which none is known to match. One shard of several may well
/// have none of the cases that a filter asks for, so a match in another shard counts.
void require_a_match(const Selection& selection, const Manifest& manifest, const CTestRun& run,
                     const std::string& script);

}  // namespace gpu_sharding
