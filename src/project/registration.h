#pragma once

#include "base/text.h"
#include "project/reply.h"

namespace gpu_sharding {

/// What a starting CTest tells the tool.
struct Registration {
  std::string folder;     ///< The tree's `gpu-sharding` folder.
  std::string directory;  ///< The directory whose tests are wanted, relative to the top.
  bool started_there = true;
  std::string configuration;
  std::string resource_spec = {};  ///< The value of `CTEST_RESOURCE_SPEC_FILE` so far.
};

/// Returns the script that registers the tests with the CTest that started this process. `tell`
/// takes notices, which matter even if an error follows. A start that fails leaves a journal too.
Reply registration_script(const Registration& request, const Sink& tell);

}  // namespace gpu_sharding
