#pragma once

#include "ctest/selection.h"
#include "ctest/test.h"

namespace gpu_sharding {

/// Makes a test for each guard of the selection, and for each case or batch that it registers.
void make_tests(const Selection& selection, const Manifest& manifest, const CTestRun& run,
                const TestSink& sink);

}  // namespace gpu_sharding
