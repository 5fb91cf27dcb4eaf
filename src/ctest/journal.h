#pragma once

#include "ctest/selection.h"

namespace gpu_sharding {

/// Returns the name of the environment variable that tells the launcher where the journal is.
std::string journal_variable(const CTestRun& run);

/// Returns CTest's directory, relative to the top of the tree.
std::string directory_within(const Manifest& manifest, const CTestRun& run);

/// Begins this start's journal with what is to run, and returns its path.
std::string record_start(const Selection& selection, const Manifest& manifest, const CTestRun& run,
                         bool reruns_cases);

/// Leaves a journal that says why CTest did not start, if it can. Without one, an older run would
/// look like the latest.
void record_failed_start(const Settings& settings, const std::string& message);

}  // namespace gpu_sharding
