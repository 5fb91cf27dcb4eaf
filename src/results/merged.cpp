#include "results/merged.h"

#include "base/error.h"
#include "base/number.h"
#include "results/baseline.h"
#include "results/checks.h"
#include "results/expected_lanes.h"
#include "results/notes.h"
#include "results/rosters.h"
#include "results/slower.h"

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

  Lane merge(const Run& run, const Strings& damage, const Expectations& expectations) {
    lane_.rerun_shards = reruns_.shards();
    for (const Journal* journal : lane_.starts.journals) {
      if (!reruns_.is_wholly_replaced(*journal->header)) lane_.journals.push_back(journal);
    }
    lane_.reference = &reference_among(lane_.journals);
    add_planned_cases();
    for (const Journal* journal : lane_.starts.journals) {
      for (const Attempt& attempt : journal->attempts) add_attempt(attempt);
    }
    for (MergedCase& entry : lane_.cases) judge(entry);
    mark_cut_off_cases();
    for (const Journal* journal : lane_.starts.journals) {
      for (const Fault& fault : journal->faults) {
        if (!is_gone(fault, *journal->header)) lane_.faults.push_back(&fault);
      }
    }
    lane_.notes = notes_on(lane_);
    const Lane* before = expectations.baseline == nullptr
                             ? nullptr
                             : compare_with_baseline(lane_, *expectations.baseline);
    lane_.failed_checks = check_lane(lane_, run, damage, expectations.allows_old_failures);
    if (expectations.slower_than) check_speed(lane_, before, *expectations.slower_than);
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
    size_t most = 0;
    for (const Roster::Matrix& matrix : lane_.roster.matrices) most += matrix.size();
    // Growing would double the memory for a moment, so a few unplanned cases get room too.
    lane_.cases.reserve(most + most / 8);
    for (uint32_t number = 0; number < lane_.roster.matrices.size(); ++number) {
      const Roster::Matrix& matrix = lane_.roster.matrices[number];
      matrix.for_each_planned([&](size_t index, uint32_t shard) {
        add_case(
            {keep_name(matrix.case_name(index)), {{number, static_cast<uint32_t>(index), shard}}});
      });
    }
  }

  std::string_view keep_name(const std::string& name) {
    constexpr size_t kBlock = 1U << 16U;
    std::deque<std::string>& blocks = *lane_.names;
    if (blocks.empty() || blocks.back().size() + name.size() > blocks.back().capacity())
      blocks.emplace_back().reserve(std::max(kBlock, name.size()));
    const std::string_view block = blocks.back().append(name);
    return block.substr(block.size() - name.size());
  }

  void add_case(MergedCase entry) {
    const bool is_new = !positions_.find(entry.name);
    lane_.cases.push_back(std::move(entry));
    if (is_new) positions_.put(lane_.cases.size() - 1);
  }

  /// Until a case is judged, all its attempts are among those that count.
  void add_attempt(const Attempt& attempt) {
    const bool has_failed = attempt.has_failed();
    if (lane_.starts.strangers.count(attempt.start) != 0 && !has_failed) return;
    const auto position = positions_.find(attempt.name);
    if (!position) {
      // CTest's list of failures can be older than the run, and so name cases that it never
      // planned. A dashboard script need not select all that could be reused.
      if (!has_failed && (attempt.start->reruns_cases() || attempt.is_reused ||
                          reruns_.is_wholly_replaced(*attempt.start)))
        return;
      add_case({attempt.name, {}});
    }
    lane_.cases[position.value_or(lane_.cases.size() - 1)].history.counting.push_back(&attempt);
  }

  void judge(MergedCase& entry) {
    const auto& planned = entry.planned;
    Expected expected = Expected::Never;
    if (planned) expected = lane_.is_fixture(entry) ? Expected::AtLeastOnce : Expected::Once;
    entry.history = history_of(entry.history.counting, expected, [&](const Attempt& attempt) {
      return reruns_.is_wholly_replaced(*attempt.start) ||
             (planned && reruns_.is_replaced(*attempt.start, planned->shard));
    });
    ++lane_.counts[static_cast<size_t>(entry.verdict())];
    if (entry.history.is_reused()) ++lane_.reused;
    if (entry.history.is_flaky()) ++lane_.flaky;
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
      entry.history.was_cut_off = entry.verdict() == FinalVerdict::Missing && entry.planned &&
                                  stopped.count(entry.planned->shard) != 0;
    }
  }

  /// A fault is gone once all the cases of its process have run again, in the same way, and some of
  /// them did more than skip. A reused pass counts only if it stands for such an attempt.
  bool is_gone(const Fault& fault, const JournalHeader& start) const {
    const auto is_rerun = [&](const Attempt* attempt) {
      return !(attempt->start == &start && attempt->began <= fault.at) && !attempt->is_reused &&
             !attempt->is_void && attempt->start->wrapper == start.wrapper;
    };
    bool has_tested = false;
    bool had_tested = false;
    for (const std::string& name : fault.cases) {
      const auto position = positions_.find(name);
      if (!position) return false;
      const History& history = lane_.cases[*position].history;
      const bool has_run_again = has_any(history.replaced, [&](const Attempt* attempt) {
        return is_rerun(attempt) && attempt->outcome.verdict == Verdict::Passed &&
               order_of_id(attempt->start->id) >= order_of_id(start.id);
      });
      for (const Attempt* attempt : history.counting) {
        if (attempt->is_reused ? !has_run_again : !is_rerun(attempt)) return false;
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
  NameIndex positions_{[this](size_t at) { return lane_.cases[at].name; }};
};

}  // namespace

Strings MergedCase::earlier_verdicts() const {
  Strings verdicts;
  for (const Attempt* attempt : history.replaced) {
    // The JSON format is stable, and like the journal it calls an expected failure `skipped` here.
    verdicts.push_back(attempt->is_void ? "void"
                       : attempt->stage == Attempt::Stage::Killed
                           ? final_verdict_name(FinalVerdict::Missing)
                           : verdict_name(stored_verdict(attempt->outcome.verdict)));
  }
  if (verdicts.empty() && planned && !history.counting.empty() &&
      history.counting[0]->start->reruns_cases())
    verdicts.push_back(final_verdict_name(FinalVerdict::Missing));
  return verdicts;
}

std::string change_name(Change change) {
  constexpr std::array<const char*, 4> kNames = {"", "new", "old", "fixed"};
  return kNames[static_cast<size_t>(change)];
}

std::string check_name(Check check) {
  constexpr std::array<const char*, 14> kNames = {
      "damaged",    "plans_differ",   "alarm",        "missing_shard", "stopped_early",
      "missing",    "repeated",       "failed",       "fault",         "stale",
      "bad_device", "nothing_tested", "missing_lane", "slower"};
  return kNames[static_cast<size_t>(check)];
}

Strings FailedCheck::lines(size_t most) const {
  Strings shown;
  for (size_t at = 0; at < items.size(); ++at) {
    if (at == most && items.size() > most + 1) {
      shown.push_back(cat("and ", with_commas(items.size() - most), " more"));
      break;
    }
    shown.push_back(details.empty() ? items[at] : cat(items[at], ": ", details[at]));
  }
  return shown;
}

size_t Lane::count(Change change) const {
  return count_where(cases, [&](const MergedCase& entry) { return entry.change == change; });
}

NameIndex Lane::index() const {
  NameIndex positions([this](size_t at) { return cases[at].name; });
  for (size_t at = 0; at < cases.size(); ++at) positions.put(at);
  return positions;
}

size_t Merged::count(Change change) const {
  size_t all = 0;
  for (const Lane& lane : lanes) all += lane.count(change);
  return all;
}

std::vector<FailedCheck> Merged::failed_checks() const {
  Strings present;
  for (const Lane& lane : lanes) present.push_back(quote(lane.name));
  std::vector<FailedCheck> checks;
  for (const std::string& name : missing_lanes) {
    checks.push_back({Check::MissingLane,
                      cat("the lane ", quote(name), " has no results"),
                      {},
                      cat("the results are of ", join(present, ", "),
                          ". Check that its jobs ran and that their results were fetched")});
  }
  return checks;
}

bool Merged::passes() const {
  return missing_lanes.empty() &&
         has_only(lanes, [](const Lane& lane) { return lane.failed_checks.empty(); });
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

Merged merge_run(const Run& run, const Expectations& expectations) {
  Merged merged{&run, {}, expectations};
  // A file that cannot be read has no lane, so the first answers for it.
  for (LaneStarts& starts : split_into_lanes(run)) {
    merged.lanes.push_back(
        LaneMerger(std::move(starts))
            .merge(run, merged.lanes.empty() ? run.damage : Strings(), expectations));
  }
  merged.missing_lanes = find_missing_lanes(merged.lanes, expectations.lanes);
  return merged;
}

}  // namespace gpu_sharding
