#pragma once

#include <set>

#include "ctest/others.h"
#include "ctest/test.h"

namespace gpu_sharding {

/// CTest's list of the tests that failed last. `--rerun-failed` goes by the test numbers in it,
/// which can change with any setting. So the numbers are corrected by name before CTest reads them.
class FailedLog {
 public:
  /// Returns the list that this CTest will read, if it reruns tests and some have failed. Throws if
  /// the tests' numbers cannot be known.
  static std::optional<FailedLog> find(const CTestRun& run);

  /// Returns the names of the failed tests, with each batch replaced by its cases.
  const std::set<std::string>& names() const { return names_; }

  /// Writes the numbers that the tests have if `ours` are registered first, in this order. Throws
  /// if a test is gone or disabled.
  void renumber(const std::vector<Test>& ours, const CTestRun& run) const;

 private:
  std::string path_;
  std::set<std::string> names_;
};

}  // namespace gpu_sharding
