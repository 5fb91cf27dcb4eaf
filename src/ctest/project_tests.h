#pragma once

#include "declare/manifest.h"

namespace gpu_sharding {

/// What a CTest that starts at the top of the tree finds of the project's own.
struct ProjectSurvey {
  ProjectTests tests;
  size_t other_tests =
      0;  ///< Those that no script adds, as `discover_tests` does not. Only their number is known.
  std::string resource_spec = {};  ///< The last value of `CTEST_RESOURCE_SPEC_FILE`.
};

/// Has a CTest read the project's scripts, which may run programs to discover their tests. `folder`
/// is the tree's `gpu-sharding` folder. Throws with what CTest printed if a script fails.
ProjectSurvey survey_project(const Manifest& manifest, const std::string& folder,
                             const std::string& configuration);

}  // namespace gpu_sharding
