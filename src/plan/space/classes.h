#pragma once

#include "plan/plan.h"
#include "plan/space/space.h"

namespace gpu_sharding {

/// A matrix's cases, sorted so that the selection rules say the same of every case of a class. So
/// one case speaks for its class.
struct Classes {
  Diagram all;  ///< It has a leaf for each class, and no `kNo`.
  /// The cases for which, on some device, no rule is known to hold that skips them or makes them
  /// invalid.
  Diagram open;
};

Classes classify(Space& space, const Machine& machine);

/// Splits each class by the leaves of `feature`. What is `kNo` in `classes` stays so.
Diagram refine(Diagrams& diagrams, Diagram classes, Diagram feature);

/// All the cases of a matrix, by what the selection rules say of them.
class Census {
 public:
  using Wanted = std::function<bool(const CasePlan&)>;

  /// Throws the error of a rule that fails for some case, or `TooTangled`. It refers to the matrix.
  Census(const Matrix& matrix, const Machine& machine, const Settings& settings);

  Space& space() { return space_; }
  /// Returns the kinds of case that there are. No two have the same plan.
  const std::vector<Unlisted>& kinds() const { return kinds_; }

  double count(const Wanted& wanted) const;
  Diagram set(const Wanted& wanted);

  /// Adds every wanted case to the list. The caller must have counted them.
  void add_cases(CaseList& cases, const Wanted& wanted);

 private:
  Space space_;
  std::vector<Unlisted> kinds_;
  Diagram diagram_;  ///< Its leaves are positions in `kinds_`, counted from 1.
};

/// Runs `step`, and makes a `TooTangled` from it that has no place name the matrix.
void naming_if_tangled(const Matrix& matrix, const std::function<void()>& step);

}  // namespace gpu_sharding
