#pragma once

#include "ctest/invocation.h"

namespace gpu_sharding {

/// A test that the project registered without us.
struct OtherTest {
  std::string name;
  size_t number = 0;  ///< It is counted from 1, as if our tests were not there.
  bool disabled = false;
};

/// Asks a second CTest which tests match `filters`. It sees the project's other tests, and those
/// that `script` adds.
std::vector<OtherTest> other_tests(const CTestRun& run, const Strings& filters,
                                   const std::string& script = {});

}  // namespace gpu_sharding
