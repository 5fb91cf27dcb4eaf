#include "results/merged.h"

#include <unordered_map>

#include "base/error.h"
#include "results/checks.h"
#include "results/notes.h"
#include "results/rosters.h"

namespace gpu_sharding {
namespace {

/// Returns a start whose selection is the most common, so that the odd ones are blamed.
const JournalHeader& reference_among(const std::vector<const Journal*>& journals) {
  std::map<std::optional<std::string>, size_t> votes;
  const JournalHeader* best = nullptr;
  for (const Journal* journal : journals) {
    const JournalHeader& start = *journal->header;
    if (start.reruns_cases()) continue;
    const size_t own = start.selection ? ++votes[start.selection] : 0;
    if (best == nullptr || own > votes[best->selection]) best = &start;
  }
  return best == nullptr ? *journals.front()->header : *best;
}

class LaneMerger {
 public:
  explicit LaneMerger(LaneStarts starts)
      : lane_{starts.name(), std::move(starts)}, reruns_(lane_.starts) {}

  Lane merge(const Run& run, const Strings& damage) {
    lane_.rerun_shards = reruns_.shards();
    for (const Journal* journal : lane_.starts.journals) {
      if (!reruns_.is_wholly_replaced(*journal->header)) lane_.journals.push_back(journal);
    }
    lane_.reference = &reference_among(lane_.journals);
    add_planned_cases();
    for (const Journal* journal : lane_.starts.journals) {
      for (const Attempt& attempt : journal->attempts) add_attempt(attempt);
    }
    for (size_t at = 0; at < lane_.cases.size(); ++at) judge(lane_.cases[at], attempts_[at]);
    mark_cut_off_cases();
    for (const Journal* journal : lane_.starts.journals) {
      for (const Fault& fault : journal->faults) {
        if (!is_gone(fault, *journal->header)) lane_.faults.push_back(&fault);
      }
    }
    lane_.failed_checks = check_lane(lane_, run, damage);
    lane_.notes = notes_on(lane_);
    return std::move(lane_);
  }

 private:
  void add_planned_cases() {
    std::vector<const Journal*> planners;
    for (const Journal* journal : lane_.journals) {
      const JournalHeader& start = *journal->header;
      if (journal->roster && !start.reruns_cases() && start.selection == lane_.reference->selection)
        planners.push_back(journal);
    }
    lane_.roster = joined_roster(planners, reruns_);
    for (size_t number = 0; number < lane_.roster.matrices.size(); ++number) {
      const Roster::Matrix& matrix = lane_.roster.matrices[number];
      matrix.for_each_planned([&](size_t index, uint32_t shard) {
        add_case({matrix.case_name(index), {{number, index, shard}}});
      });
    }
  }

  void add_case(MergedCase entry) {
    positions_.emplace(entry.name, lane_.cases.size());
    lane_.cases.push_back(std::move(entry));
    attempts_.emplace_back();
  }

  void add_attempt(const Attempt& attempt) {
    const bool has_failed = attempt.outcome.verdict == Verdict::Failed;
    if (lane_.starts.strangers.count(attempt.start.get()) != 0 && !has_failed) return;
    if (positions_.count(attempt.name) == 0) {
      // CTest's list of failures can be older than the run, and so name cases that it never
      // planned.
      if (!has_failed &&
          (attempt.start->reruns_cases() || reruns_.is_wholly_replaced(*attempt.start)))
        return;
      add_case({attempt.name, {}});
    }
    attempts_[positions_.at(attempt.name)].push_back(&attempt);
  }

  void judge(MergedCase& entry, const Attempts& attempts) {
    const auto& planned = entry.planned;
    Expected expected = Expected::Never;
    if (planned) expected = lane_.is_fixture(entry) ? Expected::AtLeastOnce : Expected::Once;
    entry.history = history_of(attempts, expected, [&](const Attempt& attempt) {
      return reruns_.is_wholly_replaced(*attempt.start) ||
             (planned && reruns_.is_replaced(*attempt.start, planned->shard));
    });
    ++lane_.counts[static_cast<size_t>(entry.verdict())];
  }

  void mark_cut_off_cases() {
    std::set<uint32_t> stopped;
    for (const Journal* journal : lane_.journals) {
      for (const uint32_t shard : journal->header->shards) {
        if (journal->closing.stopped_early && !reruns_.is_replaced(*journal->header, shard))
          stopped.insert(shard);
      }
    }
    for (MergedCase& entry : lane_.cases) {
      entry.was_cut_off = entry.verdict() == FinalVerdict::Missing && entry.planned &&
                          stopped.count(entry.planned->shard) != 0;
    }
  }

  /// A fault is gone once all the cases of its process have run again, in the same way, and some of
  /// them did more than skip.
  bool is_gone(const Fault& fault, const JournalHeader& start) const {
    bool has_tested = false;
    bool had_tested = false;
    for (const std::string& name : fault.cases) {
      if (positions_.count(name) == 0) return false;
      const History& history = lane_.cases[positions_.at(name)].history;
      for (const Attempt* attempt : history.counting) {
        const bool is_its_own = attempt->start.get() == &start && attempt->began <= fault.at;
        if (is_its_own || attempt->start->wrapper != start.wrapper) return false;
      }
      if (history.counting.empty()) return false;
      has_tested = has_tested || history.verdict != FinalVerdict::Skipped;
      for (const Attempt* attempt : history.replaced)
        had_tested = had_tested || attempt->outcome.verdict != Verdict::Skipped;
    }
    return has_tested || !had_tested;
  }

  Lane lane_;
  const ShardReruns reruns_;
  std::unordered_map<std::string, size_t> positions_;  ///< Where each name is among the cases.
  std::vector<Attempts> attempts_;                     ///< By case.
};

}  // namespace

Strings MergedCase::earlier_verdicts() const {
  Strings verdicts;
  for (const Attempt* attempt : history.replaced) {
    // The JSON format is stable, and like the journal it calls an expected failure `skipped` here.
    verdicts.push_back(attempt->stage == Attempt::Stage::Killed
                           ? final_verdict_name(FinalVerdict::Missing)
                           : verdict_name(stored_verdict(attempt->outcome.verdict)));
  }
  if (verdicts.empty() && planned && !history.counting.empty() &&
      history.counting[0]->start->reruns_cases())
    verdicts.push_back(final_verdict_name(FinalVerdict::Missing));
  return verdicts;
}

std::string check_name(Check check) {
  constexpr std::array<const char*, 12> kNames = {
      "damaged",  "plans_differ", "alarm", "missing_shard", "stopped_early", "missing",
      "repeated", "failed",       "fault", "stale",         "bad_device",    "nothing_tested"};
  return kNames[static_cast<size_t>(check)];
}

bool Merged::passes() const {
  return std::all_of(lanes.begin(), lanes.end(),
                     [](const Lane& lane) { return lane.failed_checks.empty(); });
}

VerdictCounts Merged::counts() const {
  VerdictCounts all{};
  for (const Lane& lane : lanes) {
    for (size_t verdict = 0; verdict < kFinalVerdicts; ++verdict)
      all[verdict] += lane.counts[verdict];
  }
  return all;
}

std::string Merged::in_lane(const Lane& lane, const std::string& text) const {
  return lanes.size() > 1 ? cat(lane.name, ": ", text) : text;
}

Merged merge_run(const Run& run) {
  Merged merged{&run, {}};
  // A file that cannot be read has no lane, so the first answers for it.
  for (LaneStarts& starts : split_into_lanes(run)) {
    merged.lanes.push_back(
        LaneMerger(std::move(starts)).merge(run, merged.lanes.empty() ? run.damage : Strings()));
  }
  return merged;
}

}  // namespace gpu_sharding
