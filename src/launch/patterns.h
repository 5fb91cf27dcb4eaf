#pragma once

#include "base/regex.h"
#include "job/job.h"

namespace gpu_sharding {

/// Which of a job's patterns some output had.
struct PatternsFound {
  bool pass = false;
  bool fail = false;
  bool xfail = false;
  /// The first item of `FAIL_REGULAR_EXPRESSION` that was found.
  std::optional<std::string> fail_expression = {};
  bool skip = false;
};

/// Says whether the verdict depends on what the job prints.
bool needs_output(const Job& job);

/// Searches output for the items of a `*_REGULAR_EXPRESSION` property, as CTest does. CTest reads
/// lines: a NUL byte ends one too, carriage returns at a line's end are dropped, and the last line
/// gets a newline.
class ExpressionSearch {
 public:
  /// `patterns` must outlive the search.
  explicit ExpressionSearch(const Strings& patterns);

  void add(std::string_view piece);
  /// Ends the last line, and returns the first pattern that was found.
  std::optional<std::string> finish();
  void restart();

 private:
  void search(std::string_view text);

  const Strings& patterns_;
  std::vector<RegexSearch> searches_;
  size_t held_returns_ = 0;  ///< Carriage returns that count unless the line ends after them.
  bool mid_line_ = false;
};

/// Searches output for all of a job's patterns as it comes, and keeps none of it.
class PatternSearch {
 public:
  /// `job` must outlive the search.
  explicit PatternSearch(const Job& job);

  void add(std::string_view piece);
  /// Returns what was found, if the output ends here.
  PatternsFound finish();
  /// Forgets the output so far.
  void restart();

 private:
  std::optional<RegexSearch> pass_;
  std::optional<RegexSearch> fail_;
  std::optional<RegexSearch> xfail_;
  std::optional<RegexSearch> skip_;
  ExpressionSearch fail_expressions_;
};

}  // namespace gpu_sharding
