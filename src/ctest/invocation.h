#pragma once

#include "ctest/filters.h"

namespace gpu_sharding {

/// What CTest's own command line says about this run. No variable of a test script tells it.
struct Invocation {
  std::string program;
  /// The `-L`, `-LE`, `-R` and `-E` arguments, as they were typed.
  Strings filter_arguments;
  /// The filters, if they are all that selects tests and we can apply them. They are unknown under
  /// a preset or a dashboard script, and after an argument that we do not know.
  std::optional<Filters> filters;
  /// Whether the run should fail if it matches no test: only filters select its tests, it runs
  /// them, and it has no `--no-tests`.
  bool must_run_a_test = false;
  bool only_lists = false;
  bool reruns_failed = false;
  bool repeats = false;
  std::optional<double> timeout;
};

/// Reads CTest's command line, which is empty where the system does not tell it. CTest may add
/// `directory_labels` to our tests, so the filters are unknown if one of them finds such a label.
Invocation read_invocation(const Strings& command_line, const Strings& directory_labels = {});

/// A `ctest` that is loading its tests.
struct CTestRun {
  Invocation invocation;
  std::string directory;  ///< The first of our directories that it entered.
  bool started_there;  ///< Whether CTest started in `directory`, so that no test comes before ours.
  std::string configuration;
  std::string folder;  ///< The build tree's `gpu-sharding` folder.
  /// For `--rerun-failed`, the cases that the latest run has recorded as failed. CTest's own list
  /// lacks those of a run that was killed, and of all shards but the last to end.
  Strings recorded_failures = {};
};

}  // namespace gpu_sharding
