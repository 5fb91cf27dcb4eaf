#pragma once

#include "declare/project_test.h"

namespace gpu_sharding {

// CTest's scripts can define `add_test` and its like anew, and then find the original under a name
// with a leading underscore. That is how the project's own tests are read, and then kept from being
// loaded twice.

/// One call that a script of the project has made.
struct InterceptedCall {
  enum class Kind { AddTest, SetTestsProperties, SetDirectoryProperties, End };

  Kind kind;
  std::string folder;  ///< The real path of CTest's current directory.
  bool is_in_script;   ///< It was not made by the file that CMake generates.
  Strings arguments;
};

/// Returns a `CTestTestfile.cmake` that enters `top`, and writes the calls to `log` instead of
/// making them.
std::string recording_script(const std::string& top, const std::string& log);

/// Reads that log. The last call has the values of `CTEST_RESOURCE_SPEC_FILE` and `PATH`. Throws if
/// it is cut short.
std::vector<InterceptedCall> calls_in_log(std::string_view log);

/// Returns the commands after which CTest ignores the calls that add these tests, or set their
/// properties.
std::string muting_script(const std::vector<const ProjectTest*>& tests);

}  // namespace gpu_sharding
