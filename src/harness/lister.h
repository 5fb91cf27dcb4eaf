#pragma once

#include "base/error.h"
#include "job/job.h"

namespace gpu_sharding {

/// A program that lists cases.
struct Lister {
  Process process;
  std::string directory;
  Strings emulator = {};
};

/// The lister has not been built.
struct NotBuilt : Error {
  using Error::Error;
};

/// Returns the program's standard output. Unless it exits with 0 in time, this throws with what it
/// printed.
std::string run_lister(const Lister& lister, double timeout);

}  // namespace gpu_sharding
