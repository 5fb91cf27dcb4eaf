#pragma once

#include "journal/record.h"

namespace gpu_sharding {

/// How a case of a run came out, from best to worst.
enum class FinalVerdict : uint8_t { Passed, Xfailed, Skipped, Repeated, Missing, Failed };
constexpr size_t kFinalVerdicts = 6;

/// Returns `passed`, `xfailed`, `skipped`, `repeated`, `missing` or `failed`.
std::string final_verdict_name(FinalVerdict verdict);

/// How often the plan expects a case to run.
enum class Expected {
  Once,
  AtLeastOnce,  ///< A fixture runs in every shard that needs it.
  Never,        ///< A fixture may also run without being planned.
};

using Attempts = std::vector<const Attempt*>;

/// One case's attempts, sorted into those that count and those that a rerun has replaced.
struct History {
  Attempts counting;
  Attempts replaced;
  FinalVerdict verdict = FinalVerdict::Missing;
  /// The case failed, and its rerun does not show the fault to be gone.
  bool outlasts_rerun = false;
  bool was_cut_off = false;  ///< It is missing because CTest stopped early.

  /// Returns the attempt that the verdict comes from, or null if the case has none that counts.
  const Attempt* decisive() const;
  /// Says whether a rerun has replaced a failure.
  bool failed_before() const;
  /// If the case has passed or failed as expected, this returns its first failure on the same
  /// programs. Otherwise, or if there is none, it returns null.
  const Attempt* flaky_failure() const;
  bool is_flaky() const { return flaky_failure() != nullptr; }
  /// Says whether the case counts as passed by the result of an earlier run.
  bool is_reused() const {
    return verdict == FinalVerdict::Passed && decisive() != nullptr && decisive()->is_reused;
  }

  size_t attempt_count() const {
    return replaced.size() + counting.size() - (outlasts_rerun ? 1 : 0);
  }
};

/// Decides a case's verdict from its attempts, which are in the order in which they were recorded.
/// `shard_ran_again` says of an attempt whether a later start has replaced its whole shard.
///
/// Otherwise an attempt is replaced only by `--rerun-failed`, or within its own start by
/// `--repeat`, `-F`, `RETRIES` or a move from a bad device. A replaced failure still counts until
/// the case has passed or failed again on the same kind of device and under the same wrapper. The
/// verdict is the worst of the attempts that count.
History history_of(const Attempts& attempts, Expected expected,
                   const std::function<bool(const Attempt&)>& shard_ran_again);

}  // namespace gpu_sharding
