#pragma once

#include "plan/eligibility.h"
#include "plan/memory.h"

namespace gpu_sharding {

/// What was decided for one case. It is small, because there can be millions.
struct CasePlan {
  uint64_t name_hash = 0;
  LevelSet levels = 0;  ///< The levels that take the case.
  LevelSet pools = 0;   ///< The levels that have the case in their pool.
  float cost = 1;
  uint32_t shard = 0;
  uint8_t group = 0;           ///< The machine's group of devices that it runs on.
  std::optional<Skip> barred;  ///< It is set if a rule bars the case from every level.
  /// It is set if `WHERE` or `BUDGET` has taken the case out of its levels.
  std::optional<Skip> cut;
  bool is_reused = false;   ///< It keeps its levels and has a shard, which records it as passed.
  bool is_resumed = false;  ///< It is reused by `RESUME`, which no other shard needs to know.
  bool is_due = false;      ///< `fit_to_run` has been asked for it, and it is not reused.
  bool large = false;
  bool on_gpu = false;
  bool needs_device_fact = false;
  bool serves_fixture = false;
  /// It stays enabled outside its levels and its shard, so that CTest can run it as a fixture.
  bool is_on_call = false;
};

/// Cases that are only counted. No level takes one, and the rules say the same of them all.
struct Unlisted {
  CasePlan plan;
  double count = 0;
  Rows example;  ///< A case of this kind, which may be a listed one.

  bool speaks_for(const CasePlan& other) const;
};

/// What was decided for one matrix. The set has at least every case that a level takes.
struct MatrixPlan {
  const Matrix* matrix = nullptr;
  std::shared_ptr<const CaseSet> set;
  std::vector<CasePlan> cases;  ///< They are indexed by their number in the set.
  std::vector<Unlisted> unlisted = {};
  /// If diagrams have counted them, the pairs of values that each level could cover.
  std::optional<std::vector<size_t>> possible_pairs = {};
  /// What `cost_scale_of` gives, if the set may lack cases that have timings.
  std::optional<double> cost_scale = {};
  /// `WHERE` holds for no unlisted case, so they need no device.
  bool are_unlisted_unwanted = false;

  /// Calls `visit(plan, count)` for each listed case, and for each kind of unlisted ones.
  void for_each_kind(const std::function<void(const CasePlan&, double)>& visit) const;
  /// Counts all the unlisted cases, or those of which `wanted` is true.
  double count_unlisted(const std::function<bool(const CasePlan&)>& wanted = {}) const;
};

/// Which cases run in which level and shard. A plan is a pure function of the suite, the machine
/// and the settings. It refers to the suite.
struct Plan {
  Settings settings;
  Machine machine;
  std::vector<MatrixPlan> matrices;
  /// It is the same for two plans if they give the same cases to the same levels and shards.
  std::string fingerprint = {};
  bool is_whole = true;  ///< It has not been cut down to a directory.

  /// Counts the unlisted cases too. Above 2^53, it is not exact.
  double case_count() const;

  /// Devices that are only named or assumed need not be those on which the cases run.
  bool is_for_probed_devices() const {
    return machine.basis == Machine::Basis::Found && !settings.device;
  }

  /// Returns why the case does not run with this plan's `LEVEL` and `SHARD`, or nothing if it runs.
  std::optional<Skip> skip_of(const CasePlan& planned) const;

  /// Says whether this shard answers for the case, by running it or by reusing its result.
  bool is_own(const CasePlan& planned) const {
    return skip_of(planned).value_or(Skip::Reused) == Skip::Reused;
  }

  /// Says whether this shard or another does.
  bool runs_in_some_shard(const CasePlan& planned) const {
    return is_own(planned) || skip_of(planned) == Skip::Shard;
  }

  /// Says whether cases that do not run are left out, rather than shown as disabled.
  bool deselects() const;
};

/// Above this many cases, `DESELECT` is on unless it is set.
constexpr size_t kMostCasesShown = 10'000;

/// Applies the rules, samples each level, estimates costs and assigns shards. Throws the errors of
/// all matrices together.
Plan make_plan(const Suite& suite, Machine machine, Settings settings, const Memory& memory = {});

/// Some cases of each of a plan's matrices, by their numbers, in order.
using CaseNumbers = std::vector<std::vector<CaseNumber>>;

/// Fits the plan to a run of the cases that are `asked` for, of which some may have been marked as
/// reused. It cuts the others to `BUDGET`, and balances the shards on what is left. If the run
/// `may_take_fewer`, each level is balanced. Throws if the budget leaves nothing to test.
void fit_to_run(Plan& plan, const Suite& suite, const CaseNumbers& asked, bool may_take_fewer);

/// Leaves out the cases of the directories that `is_wanted` refuses.
void cut_to_directories(Plan& plan, const std::function<bool(size_t)>& is_wanted);

/// Says whether no device of this machine can run the case.
inline bool lacks_device(const CasePlan& planned) {
  return planned.barred == Skip::Arch || planned.barred == Skip::Resources;
}

/// Calls `visit(Case, CasePlan)` for each case of which `wanted(CasePlan)` is true.
template <class Wanted, class Visit>
void for_each_case(const Plan& plan, const MatrixPlan& part, const Wanted& wanted,
                   const Visit& visit) {
  Case current(*part.set, plan.machine);
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    if (!wanted(part.cases[number])) continue;
    current.seek(number);
    current.bind(part.cases[number].group);
    if (part.cases[number].barred) current.forgive_options();
    visit(current, part.cases[number]);
  }
}

}  // namespace gpu_sharding
