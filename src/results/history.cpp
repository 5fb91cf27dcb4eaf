#include "results/history.h"

#include <array>

namespace gpu_sharding {
namespace {

FinalVerdict final_verdict_of(const Attempt& attempt) {
  if (attempt.lacks_result()) return FinalVerdict::Missing;
  switch (attempt.outcome.verdict) {
    case Verdict::Passed: return FinalVerdict::Passed;
    case Verdict::Xfailed: return FinalVerdict::Xfailed;
    case Verdict::Skipped: return FinalVerdict::Skipped;
    case Verdict::Failed: break;
  }
  return FinalVerdict::Failed;
}

bool has_failed(const Attempt* attempt) {
  return attempt->has_failed();
}

bool replaces_attempt(const Attempt& later, const Attempt& earlier) {
  if (later.start == earlier.start) {
    // One start runs a case twice only if it is told to. Equal times mean a copied line.
    return later.start->version == 1 ? later.start->repeats : later.began != earlier.began;
  }
  return later.start->reruns_cases() || earlier.start->reruns_cases();
}

/// Finds a failure that a rerun has replaced without showing the fault to be gone: the case has
/// since skipped itself, been reused, run on another kind of device or under another wrapper, or
/// not run at all. For a case that several shards run, `is_own_rerun` must hold of the later
/// attempt too.
const Attempt* lasting_failure(
    const Attempts& attempts, const Attempts& counting,
    const std::function<bool(const Attempt& later, const Attempt& failed)>& is_own_rerun) {
  for (auto at = attempts.begin(); at != attempts.end(); ++at) {
    const Attempt& failed = **at;
    const auto tries_it_again = [&](const Attempt* later) {
      return later->outcome.verdict != Verdict::Skipped && !later->is_reused && !later->is_void &&
             (later->device() == failed.device() || !failed.device()) &&
             later->start->wrapper == failed.start->wrapper && is_own_rerun(*later, failed);
    };
    if (has_failed(&failed) && std::none_of(at + 1, attempts.end(), tries_it_again) &&
        !has(counting, &failed))
      return &failed;
  }
  return nullptr;
}

}  // namespace

std::string final_verdict_name(FinalVerdict verdict) {
  constexpr std::array<const char*, kFinalVerdicts> kNames = {"passed",   "xfailed", "skipped",
                                                              "repeated", "missing", "failed"};
  return kNames[static_cast<size_t>(verdict)];
}

const Attempt* History::decisive() const {
  const auto is_better = [](const Attempt* a, const Attempt* b) {
    return final_verdict_of(*a) < final_verdict_of(*b);
  };
  return counting.empty() ? nullptr
                          : *std::max_element(counting.begin(), counting.end(), is_better);
}

bool History::failed_before() const {
  return has_any(replaced, has_failed);
}

const Attempt* History::flaky_failure() const {
  if (verdict > FinalVerdict::Xfailed) return nullptr;
  const auto found = std::find_if(replaced.begin(), replaced.end(), [&](const Attempt* attempt) {
    return final_verdict_of(*attempt) == FinalVerdict::Failed &&
           attempt->programs() == decisive()->programs();
  });
  return found == replaced.end() ? nullptr : *found;
}

History history_of(const Attempts& attempts, Expected expected,
                   const std::function<bool(const Attempt&)>& shard_ran_again) {
  History history;
  Attempts& counting = history.counting;
  for (const Attempt* attempt : attempts) {
    const auto is_replaced = [&](const Attempt* earlier) {
      return replaces_attempt(*attempt, *earlier);
    };
    erase_where(counting, is_replaced);
    if (!shard_ran_again(*attempt)) counting.push_back(attempt);
  }
  std::copy_if(attempts.begin(), attempts.end(), std::back_inserter(history.replaced),
               [&](const Attempt* attempt) { return !has(counting, attempt); });
  if (counting.empty() && expected != Expected::Never) return history;
  // A fixture that passes for one shard has not mended its failure in another.
  const auto is_own_rerun = [&](const Attempt& later, const Attempt& failed) {
    if (expected == Expected::Once || failed.start->version == 1 || shard_ran_again(failed) ||
        failed.start->reruns_cases())
      return true;
    return (later.start == failed.start ||
            (later.start->reruns_cases() && later.start->has_place_of(*failed.start))) &&
           (!has_failed(&later) || has(counting, &later));
  };
  if (const Attempt* failed = lasting_failure(attempts, counting, is_own_rerun)) {
    counting.push_back(failed);
    history.outlasts_rerun = true;
  }
  if (const Attempt* attempt = history.decisive()) history.verdict = final_verdict_of(*attempt);
  // A dashboard script may well select a case in two of its calls.
  const auto is_repetition = [&](const Attempt* attempt) {
    return attempt != counting[0] && (attempt->start == counting[0]->start ||
                                      !attempt->start->has_process_of(*counting[0]->start));
  };
  if (expected == Expected::Once && !history.outlasts_rerun && has_any(counting, is_repetition))
    history.verdict = std::max(history.verdict, FinalVerdict::Repeated);
  return history;
}

}  // namespace gpu_sharding
