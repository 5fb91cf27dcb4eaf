#pragma once

#include "plan/demand.h"
#include "settings/labels.h"

namespace gpu_sharding {

/// The selection rules, in the order in which they are tried. Those up to `NotLarge` bar a case
/// from every level.
enum class Rule {
  SkipMark,
  Invalid,
  Arch,
  Resources,
  NeedsDeviceFact,
  Large,
  NotLarge,
  ExcludeMark,
  IncludeMark,
  Unbuilt,  ///< The case stands for tests that are not discovered yet, so every level needs it.
  Filter,
  RatioZero,
  RatioOne,
  Pool,
};

/// Returns the kind of skip that a case gets when this rule keeps it from running.
Skip skip_for(Rule rule);

/// The rule that decided whether a case runs.
struct Decision {
  Rule rule = Rule::RatioOne;
  const Place* place = nullptr;      ///< Where the deciding rule was declared.
  const Template* reason = nullptr;  ///< The user's own words.
};

/// What the selection rules say of one case.
struct Eligibility {
  std::optional<Decision> barred;  ///< It is set if a rule bars the case from every level.
  std::vector<Decision> levels;    ///< There is one for each level, unless the case is barred.
  Demand demand;
  GroupSet groups = 0;                 ///< The groups of devices that it can run on.
  std::vector<const ArchList*> archs;  ///< The `ARCH` lists that a device must all match.
  bool large = false;

  /// Returns the first of `groups`, or 0 if there is none.
  uint8_t first_group() const;
};

/// Applies the selection rules, short of sampling, to one matrix's cases.
class RuleEvaluator {
 public:
  RuleEvaluator(const Machine& machine, const Settings& settings);

  /// Returns a result that lasts until the next call. On a machine with mixed devices, a case whose
  /// rules read a device fact can run only on the first group for which no rule bars it.
  const Eligibility& evaluate(Case& current);

 private:
  void evaluate_on(const Case& current, GroupSet groups);
  std::optional<Decision> bar(const Case& current);
  std::optional<Decision> bar_by_marks_and_validity(const Case& current);
  std::optional<Decision> bar_by_machine(const Case& current);
  Decision decide(const Case& current, size_t level) const;
  const Mark* including_mark(const Case& current, LevelSet level) const;
  GroupSet groups_matching(const ArchList& list);

  const Machine& machine_;
  const Settings& settings_;
  std::map<const ArchList*, GroupSet> matching_;
  Eligibility result_;
};

}  // namespace gpu_sharding
