#pragma once

#include "declare/manifest.h"

namespace gpu_sharding {

/// What a CTest that starts at the top of the tree finds of the project's own.
struct ProjectSurvey {
  ProjectTests tests;
  /// This counts the tests that `add_test` does not add, such as those of `discover_tests`. Nothing
  /// else is known of them.
  size_t other_tests = 0;
  std::string search_path = {};    ///< The last value of `PATH`.
  std::string resource_spec = {};  ///< The last value of `CTEST_RESOURCE_SPEC_FILE`.
};

/// Has a CTest read the project's scripts, which may run programs to discover their tests. `folder`
/// is the tree's `gpu-sharding` folder, and `start` the directory in which the real CTest starts.
/// Throws with what CTest printed if a script fails.
ProjectSurvey survey_project(const Manifest& manifest, const std::string& folder, size_t start,
                             const std::string& configuration);

}  // namespace gpu_sharding
