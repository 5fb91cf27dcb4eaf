#pragma once

#include "ctest/invocation.h"
#include "declare/suite.h"
#include "job/device_policy.h"

namespace gpu_sharding {

/// No run is taken to last longer, so the files that a start keeps for its tests are then removed.
constexpr int kDaysOfLongestRun = 14;

/// A `ctest` that is loading its tests.
struct CTestRun {
  Invocation invocation;
  std::string directory;  ///< The first of our directories that it entered.
  bool started_there;  ///< Whether CTest started in `directory`, so that no test comes before ours.
  std::string configuration;
  std::string folder;  ///< The build tree's `gpu-sharding` folder.

  int process = 0;
  std::string start_directory = {};  ///< It has CTest's `Testing` folder.
  bool checks_memory = false;
  /// Whether CTest has read our line in `CTestCustom.cmake`, and so will run the closing check.
  bool has_hook = false;
  /// The `CTestCustom` file that CTest has read, if it lacks our line.
  std::optional<std::string> foreign_custom_file = {};

  std::set<std::string> ignored_tests = {};  ///< `CTEST_CUSTOM_TESTS_IGNORE` or its like has them.

  /// For `--rerun-failed`, the cases that the latest run has recorded as failed. CTest's own list
  /// lacks those of a run that was killed, and of all shards but the last to end.
  Strings recorded_failures = {};
  /// Returns the line of a declaration. It is set only if an IDE may be asking.
  std::function<std::optional<size_t>(const Call&)> line_of = {};

  /// Whether CTest allocates the GPUs as resources. Otherwise the project has a scheme of its own,
  /// and locks take their place.
  bool allocates_gpus = true;
  /// The script that keeps CTest from loading the adopted tests a second time.
  std::string muting = {};
  /// CTest's `PATH`, if the project has scripts that may change it.
  std::optional<std::string> search_path = {};
  std::string source_dir = {};  ///< It is the project's top source folder.
  std::optional<double> configured_timeout = {};
  double timeout_scale = 1;
  Strings resumed_journals = {};  ///< `RESUME` continues the starts that wrote these.
  /// It is set if launchers may wait for a device, check it, or move a case to another.
  std::optional<DevicePolicy> policy = {};

  std::string logs() const { return start_directory + "/Testing/Temporary"; }
};

/// Adds to `run` what can be seen of the CTest that started this process.
void observe_ctest(CTestRun& run);

/// Returns the name of the environment variable that tells the launcher where the journal is.
std::string journal_variable(const CTestRun& run);

/// Returns the name of the variable that has the process of the CTest which writes that journal.
std::string starter_variable(const CTestRun& run);

/// Says whether a test of the same tree has started this CTest, in a run that has its journal in
/// `results`.
bool is_within_run_recorded_in(const CTestRun& run, const std::string& results);

/// Returns CTest's directory, relative to the top of the tree.
std::string directory_within(const Manifest& manifest, const CTestRun& run);

}  // namespace gpu_sharding
