#pragma once

#include <set>

#include "ctest/ctest_run.h"
#include "ctest/filters.h"
#include "ctest/test.h"

namespace gpu_sharding {

/// CTest's list of the tests that failed last. `--rerun-failed` goes by the test numbers in it,
/// which can change with any setting. So the numbers are corrected by name before CTest reads them.
class FailedLog {
 public:
  /// Returns the latest list, if this CTest reruns tests and some have failed. Throws if the tests'
  /// numbers cannot be known.
  static std::optional<FailedLog> find(const CTestRun& run);

  /// Returns the names of the failed tests, with each batch replaced by its cases.
  const std::set<std::string>& names() const { return names_; }

  /// Asks CTest for the numbers that the tests have if `ours` are registered, and writes those of
  /// the failed ones. Says of each of ours whether it will run. Throws if a test is gone, disabled
  /// or excluded.
  std::vector<bool> renumber(const Tests& ours, const Filters& filters) const;

 private:
  /// CTest may read any of its lists, so each gets the text.
  void write(const std::string& text) const;

  Strings paths_;  ///< The latest is last.
  std::string text_;
  std::string folder_;  ///< The tree's `gpu-sharding` folder.
  std::set<std::string> names_;
};

}  // namespace gpu_sharding
