#pragma once

#include "base/error.h"
#include "job/job.h"
#include "os/process.h"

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
/// printed. Any exit code will do if `is_whole` is given and accepts the output.
std::string run_lister(const Lister& lister, double timeout,
                       const std::function<bool(std::string_view)>& is_whole = {});

}  // namespace gpu_sharding
