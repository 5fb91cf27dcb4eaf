#pragma once

#include <set>

#include "narrow/condition.h"
#include "narrow/trials.h"

namespace gpu_sharding {

/// Runs the cases that are likeliest to show a condition wrong. It refers to its arguments.
class Challenger {
 public:
  Challenger(const Paths& paths, const std::vector<NarrowedAxis>& axes, const Assignment& start,
             const FailureCondition& condition, Trials& trials)
      : paths_(paths), axes_(axes), start_(start), condition_(condition), trials_(trials) {}

  /// Runs cases for which the condition holds: the smallest, and others with values that no failure
  /// has had. It stops at the first that passes.
  void try_inside();
  /// Runs cases that just miss one term, and have extreme values for the others. If a fault relates
  /// parameters, these are the ones that fail too.
  void try_outside();

  /// Counts the values that no failure has had although the condition allows them, and those that
  /// it rules out although no run has had them.
  size_t count_untried() const;

 private:
  using Cells = std::set<std::pair<size_t, uint32_t>>;

  Assignment cheapest(const Paths::Costs& cost) const;
  std::optional<Assignment> just_outside(size_t missed, double direction) const;
  Cells values_seen(Finding finding) const;
  bool passes(const Assignment& values);

  const Paths& paths_;
  const std::vector<NarrowedAxis>& axes_;
  const Assignment& start_;
  const FailureCondition& condition_;
  Trials& trials_;
  Random random_{1};
  Cells skipping_;  ///< Values with which the start skips itself.
};

}  // namespace gpu_sharding
