#pragma once

#include "job/job.h"
#include "launch/checker.h"
#include "os/process.h"

namespace gpu_sharding {

/// Gives an adopted test's job the environment that the test has under stock CTest: its own
/// variables, which are then part of the reproducing line, and none for resources that it never
/// asked for.
void restore_stock_environment(Job& job);

/// CTest looks for a test's program when the test starts, and in its working directory first.
void prefer_program_made_since(Job& job);

/// Runs an adopted test that CTest judges, and records the verdict that CTest will give. The output
/// is passed on whole. Returns how the test ended, which is how the launcher must end.
os::Ending run_for_ctest(const Job& job, const std::optional<Checker>& checker, const Sink& print);

}  // namespace gpu_sharding
