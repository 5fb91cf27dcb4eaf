#pragma once

#include "ctest/roster.h"
#include "ctest/test.h"

namespace gpu_sharding {

/// What a start tells its closing check, which runs after CTest's tests and has the last word.
struct ClosingOrders {
  std::string journal;
  std::string folder;  ///< The tree's `gpu-sharding` folder.
  int process = 0;     ///< It is CTest's process.
  bool has_stop_time = false;
  bool excuses_empty_run = false;
  /// The run has all the GPU cases of a level, so one of them must pass.
  bool needs_gpu_pass = false;
  /// If `needs_gpu_pass` depends on what CTest turns out to select, this is the file that
  /// `write_levels` made.
  std::optional<std::string> levels_file = {};
  /// A reason to fail that is known already, and that no test may have shown.
  std::optional<std::string> complaint = {};
  /// A file that `write_adopted_fixtures` made.
  std::optional<std::string> fixtures_file = {};
  Strings resumed_journals = {};
};

std::string orders_to_text(const ClosingOrders& orders);
ClosingOrders orders_from_text(std::string_view text);

/// The variable in which the closing check gets its orders when it runs as
/// `CTEST_CUSTOM_POST_TEST`.
constexpr const char* kOrdersVariable = "_GPU_SHARDING_CLOSING";

/// The name of the closing check where it has to be a test.
constexpr const char* kClosingTest = "gpu_sharding/closing_check";

/// Adds the closing check as a test, without its orders, as the clean-up of a fixture that all the
/// others require.
void add_closing_test(Tests& tests, Strings labels);

/// Says whether the cases include all the GPU cases of some level that has any. Fixtures do not
/// count, and neither do the tests that CTest ignores.
bool covers_a_level(const Plan& plan, const CaseNumbers& cases,
                    const std::set<std::string>& ignored);

/// Writes the GPU cases of each level below `folder`, and returns the file's path.
std::string write_levels(const Plan& plan, const std::string& folder);
/// Says whether the names include all those of some level of that file.
bool covers_a_level(const std::string& levels_file, const Strings& names);

/// Writes the adopted set-ups and clean-ups that CTest may run below `folder`, if there are any,
/// and returns the file's path. A journal does not have those of other shards and levels.
std::optional<std::string> write_adopted_fixtures(const Tests& tests, const std::string& folder);
std::set<std::string> adopted_fixtures(const ClosingOrders& orders);

}  // namespace gpu_sharding
