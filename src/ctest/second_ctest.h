#pragma once

#include "ctest/ctest_run.h"
#include "ctest/question.h"
#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {

/// Asks CTest what it selects, by starting another with the same arguments and environment that
/// only lists its tests. When that one asks this tree for its tests, it gets the stand-ins.
class SecondCTest {
 public:
  /// A preset's file may be in `source_dir`.
  SecondCTest(const CTestRun& run, const std::string& source_dir);

  std::vector<ListedTest> ask(const Question& question);

  /// Finds out whether a preset only lists the tests, and what it does if it selects none, by
  /// running it without a test. Then adds what only its files tell. Throws `Unanswered`.
  void read_preset_into(Invocation& invocation);

 private:
  /// Returns nothing unless that CTest has come to this tree.
  std::optional<os::Captured> start(const os::TemporaryFolder& scratch,
                                    const std::string& directory, const Strings& arguments) const;

  const CTestRun& run_;
  /// Where the first CTest may have been started. It has left that directory, and nothing records
  /// it for certain. The first that gives an answer is kept.
  Strings directories_;
};

/// Returns the changes to the environment with which a CTest gets `<scratch>/tests.cmake` in place
/// of the tree's cases.
Strings question_variables(const std::string& scratch, const std::string& tree_folder);

/// If this process serves a second CTest, returns the script that the tree is to give it.
std::optional<std::string> script_for_second_ctest(const std::string& tree_folder);

}  // namespace gpu_sharding
