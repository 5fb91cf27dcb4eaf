#pragma once

#include <array>

#include "journal/roster.h"
#include "results/history.h"
#include "results/runs.h"

namespace gpu_sharding {

/// A case that was planned, or that ran all the same.
struct MergedCase {
  struct Position {
    size_t matrix;
    size_t combination;
    uint32_t shard;
  };

  std::string name;
  std::optional<Position> planned;  ///< Where the roster has the case.
  History history = {};

  FinalVerdict verdict() const { return history.verdict; }
  /// Returns the verdicts that a rerun replaced. That is `missing` if only `--rerun-failed` has
  /// brought the case to its end.
  Strings earlier_verdicts() const;
};

/// What a run must get right to pass. The JSON report lists the checks that fail as `objections`.
enum class Check {
  Damaged,
  PlansDiffer,
  Alarm,
  MissingShard,
  Missing,
  Repeated,
  Failed,
  NothingTested
};

/// Returns the fixed word that scripts see, such as `missing_shard`.
std::string check_name(Check check);

struct FailedCheck {
  Check check;
  std::string message;
  Strings items = {};  ///< The cases or files that it is about.
  std::string hint = {};
};

/// A run's attempts, checked against its plan. It refers to the run.
struct Merged {
  const Run* run = nullptr;
  std::vector<const Journal*> journals;      ///< The journals that no rerun has wholly replaced.
  const JournalHeader* reference = nullptr;  ///< The start whose plan the run is held to.
  Roster roster;
  std::vector<MergedCase> cases;  ///< They are in the roster's order, and then those that it lacks.
  std::array<size_t, kFinalVerdicts> counts{};
  std::vector<uint32_t> rerun_shards;
  std::vector<FailedCheck> failed_checks;
  Strings notes;

  bool passes() const { return failed_checks.empty(); }
};

/// Gives each case its final verdict, and checks the run as a whole. It reads no file. Throws if no
/// journal says what was planned.
Merged merge_run(const Run& run);

}  // namespace gpu_sharding
