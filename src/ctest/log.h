#pragma once

#include "base/text.h"

// The log that CTest is writing, which becomes `LastTest.log`. Only it tells, while CTest still
// runs, which tests CTest has tried and what it made of them.
namespace gpu_sharding {

struct OpenLog {
  std::string path;  ///< It leads to the log even if another CTest has taken its name.
  std::string name;
  std::string start_directory;
  bool checks_memory = false;
};

/// Returns the log that this CTest has open.
std::optional<OpenLog> find_open_log(int process);

/// A test that CTest has tried, or has found to be disabled.
struct LoggedTest {
  std::string name;
  std::string command = {};  ///< Each word is in double quotes.
  std::string output = {};   ///< Only its start is kept.
  /// Why CTest failed it. A test that could not start has no failure here, and no attempt either.
  std::optional<std::string> failure = {};
  std::string number = {};     ///< It tells tests of one name apart.
  bool failed_before = false;  ///< CTest has repeated it, and failed an earlier try.
};

/// Reads such a log line by line. A test that was repeated is there once for each time.
class LogReader {
 public:
  void read(std::string_view line);
  const std::vector<LoggedTest>& tests() const { return tests_; }

 private:
  enum class Part { Between, Head, Output, Verdict, Reason };

  Part part_ = Part::Between;
  LoggedTest current_;
  std::string last_line_;  ///< How the line starts that ends the current test.
  std::vector<LoggedTest> tests_;
};

/// Returns the tests that this CTest has tried, each as it ended last, or nothing if it has no log.
std::optional<std::vector<LoggedTest>> tests_tried_by(int process);

}  // namespace gpu_sharding
