#pragma once

#include <array>

#include "results/history.h"
#include "results/lanes.h"

namespace gpu_sharding {

/// How a case compares with the baseline.
enum class Change : uint8_t {
  None,
  New,    ///< It has failed, and the baseline does not show that it failed there too.
  Old,    ///< It has failed in both runs.
  Fixed,  ///< It failed in the baseline, and now passes without being flaky.
};

/// Returns `new`, `old` or `fixed`, or empty text for no change.
std::string change_name(Change change);

/// A case that was planned, or that ran all the same.
struct MergedCase {
  struct Position {
    uint32_t matrix;
    uint32_t index;
    uint32_t shard;
  };

  std::string_view name;            ///< It refers to the lane's `names`, or else to an attempt.
  std::optional<Position> planned;  ///< Where the lane's roster has the case.
  History history = {};
  std::optional<FinalVerdict> in_baseline = {};  ///< It is empty if the baseline lacks the case.
  Change change = Change::None;
  bool is_slower = false;

  FinalVerdict verdict() const { return history.verdict; }
  /// Returns the verdicts that a rerun replaced. That is `missing` if only `--rerun-failed` has
  /// brought the case to its end, and `void` for an attempt on a bad device.
  Strings earlier_verdicts() const;
};

/// What a run must get right to pass. The JSON report lists the checks that fail as `objections`.
enum class Check {
  Damaged,
  PlansDiffer,
  Alarm,
  MissingShard,
  StoppedEarly,
  Missing,
  Repeated,
  Failed,
  Fault,
  Stale,
  BadDevice,
  NothingTested,
  MissingLane,
  Slower
};

/// Returns the fixed word that scripts see, such as `missing_shard`.
std::string check_name(Check check);

struct FailedCheck {
  Check check;
  std::string message;
  Strings items = {};  ///< The cases or files that it is about.
  std::string hint = {};
  Strings details = {};  ///< If there are any, each item has one.

  /// Returns up to `most` items with their details, and then a line that counts the rest.
  Strings lines(size_t most) const;
};

using VerdictCounts = std::array<size_t, kFinalVerdicts>;

/// One lane's attempts, checked against its plan.
struct Lane {
  std::string name;
  LaneStarts starts;
  std::vector<const Journal*> journals = {};  ///< Those that no rerun has wholly replaced.
  const JournalHeader* reference = nullptr;   ///< The start whose plan the lane is held to.
  Roster roster = {};
  /// They are in the roster's order, and then come those that it lacks.
  std::vector<MergedCase> cases = {};
  /// The planned cases' names, in blocks that stay in place when the lane is moved.
  std::shared_ptr<std::deque<std::string>> names = std::make_shared<std::deque<std::string>>();
  VerdictCounts counts = {};
  size_t reused = 0;  ///< So many of the passed cases did not run.
  size_t flaky = 0;
  std::vector<const Fault*> faults = {};  ///< Those that no rerun has shown to be gone.
  std::vector<uint32_t> rerun_shards = {};
  std::vector<FailedCheck> failed_checks = {};
  Strings notes = {};

  size_t count(FinalVerdict verdict) const { return counts[static_cast<size_t>(verdict)]; }
  size_t count(Change change) const;
  bool fails(Check check) const {
    return has_any(failed_checks, [&](const FailedCheck& own) { return own.check == check; });
  }
  /// Returns an index of `cases`. It refers to the lane.
  NameIndex index() const;

  bool is_fixture(const MergedCase& entry) const {
    return entry.planned &&
           roster.matrices[entry.planned->matrix].serves_fixture(entry.planned->index);
  }
};

struct Merged;

/// What a run is held to, beyond its own plan.
struct Expectations {
  Strings lanes = {};                ///< These must have results. They are as the user typed them.
  const Merged* baseline = nullptr;  ///< It has no lanes if there is no earlier run yet.
  bool allows_old_failures = false;
  std::optional<double> slower_than = {};
};

/// The lanes of a run. It refers to the run, and to any baseline.
struct Merged {
  const Run* run = nullptr;
  std::vector<Lane> lanes;
  Expectations expectations = {};
  Strings missing_lanes = {};  ///< Those of the expected lanes that have no results.

  bool passes() const;
  /// Returns a failed check for each missing lane.
  std::vector<FailedCheck> failed_checks() const;
  VerdictCounts counts() const;
  size_t count(Change change) const;
  bool has_baseline() const { return expectations.baseline != nullptr; }
  /// Returns `text`, after the lane's name if there are several lanes.
  std::string in_lane(const Lane& lane, const std::string& text) const;
};

/// Gives each case of each lane its final verdict, and checks each lane as a whole. It reads no
/// file. Throws if no journal says what was planned.
Merged merge_run(const Run& run, const Expectations& expectations = {});

}  // namespace gpu_sharding
