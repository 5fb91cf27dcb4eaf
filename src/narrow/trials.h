#pragma once

#include <map>

#include "diagram/paths.h"
#include "narrow/finding.h"

namespace gpu_sharding {

using RunTrial = std::function<Finding(const Assignment&)>;

/// The runs of one search. A case runs once, unless it is repeated on purpose.
class Trials {
 public:
  // These end the search.
  struct Flaky : std::exception {
    explicit Flaky(Assignment which) : unsteady(std::move(which)) {}
    Assignment unsteady;  ///< It has both passed and failed.
  };
  struct OutOfRuns : std::exception {};

  Trials(RunTrial run, size_t most_runs) : run_(std::move(run)), most_runs_(most_runs) {}

  Finding finding_for(const Assignment& values);
  /// Runs a case that has run before so many times more.
  void repeat(const Assignment& values, size_t times);

  const std::map<Assignment, Finding>& results() const { return results_; }
  size_t runs() const { return runs_; }

 private:
  Finding run(const Assignment& values);

  RunTrial run_;
  size_t most_runs_;
  size_t runs_ = 0;
  std::map<Assignment, Finding> results_;
};

/// A case that fails, and one that passes.
struct Contrast {
  Assignment failing;
  Assignment passing;

  std::vector<size_t> differing_columns() const;
};

/// Moves the two cases towards each other by bisection, until no path that can be judged lies
/// between them. They then differ in one column, or in several that the rules tie together.
Contrast bisect(Contrast contrast, const Paths& paths, Trials& trials, Random& random);

}  // namespace gpu_sharding
