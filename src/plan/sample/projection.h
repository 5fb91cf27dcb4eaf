#pragma once

#include "plan/plan.h"
#include "plan/sample/tuples.h"

namespace gpu_sharding {

/// Returns the texts that a case has for some templates of its matrix's rule for a level.
using CaseTexts =
    std::function<Strings(CaseNumber, size_t level, std::vector<Template> LevelRule::*)>;

/// Returns those texts for the cases of a part. It refers to the part and the machine.
CaseTexts case_texts(const MatrixPlan& part, const Machine& machine);

/// The cases of a level as a sampler sees them with `OVER`: each of its parameters is an axis. The
/// cases keep their numbers, and many can have the same rows.
class Projection : public CaseSet {
 public:
  /// Fills in the axes of `projected`, which must outlive the set. Only the cases that the level
  /// takes or has in its pool get values.
  Projection(Matrix& projected, const MatrixPlan& part, size_t level, const CaseTexts& texts);

  size_t size() const override { return values_.size() / matrix().axes.size(); }
  void read_rows(CaseNumber number, Rows& rows) const override;
  /// Returns the first case with these rows, of those that `focus_on` was given last.
  std::optional<CaseNumber> find(const Rows& rows) const override;

  void focus_on(const Cases& pool);

 private:
  std::vector<uint32_t> values_;
  std::map<Rows, CaseNumber> first_cases_;
};

}  // namespace gpu_sharding
