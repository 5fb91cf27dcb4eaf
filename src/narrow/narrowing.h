#pragma once

#include "narrow/axis.h"
#include "narrow/trials.h"

namespace gpu_sharding {

/// What the runs around a failing case have shown.
struct Narrowing {
  enum class Result {
    Narrowed,  ///< Every case that ran failed if the condition holds for it, and passed if not.
    Passes,
    Skips,
    Flaky,
    SeveralCauses,  ///< No one condition explains the runs, although they are repeatable.
    Unfinished,     ///< The runs that were allowed did not suffice.
  };

  Result result = Result::Unfinished;
  /// An expression under which every case that ran has failed. With several causes it is one of
  /// them, if one was found.
  std::optional<std::string> condition = {};
  std::optional<Assignment> smallest = {};
  /// The case that is flaky, or one that fails although the condition does not hold for it.
  std::optional<Assignment> other = {};
  size_t untried_values = 0;  ///< The values of which the condition says more than the runs do.
  Strings parameters = {};    ///< Those of the axes that were found to matter.
  size_t runs = 0;
};

/// Finds the condition under which cases like `start` fail. It runs only `paths`, of which `start`
/// is one, and which have a column for each of the `axes`.
Narrowing narrow_failure(const Paths& paths, const std::vector<NarrowedAxis>& axes,
                         const Assignment& start, Trials& trials);

}  // namespace gpu_sharding
