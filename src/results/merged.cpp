#include "results/merged.h"

#include <unordered_map>

#include "base/error.h"
#include "results/checks.h"
#include "results/notes.h"
#include "results/reruns.h"

namespace gpu_sharding {
namespace {

/// Returns one of the journals whose selection is the most common, so that the odd ones are blamed.
const Journal& reference_among(const std::vector<const Journal*>& journals) {
  std::map<std::optional<std::string>, size_t> votes;
  const Journal* best = nullptr;
  for (const Journal* journal : journals) {
    if (!journal->roster || journal->header->purpose == JournalHeader::Purpose::RerunCases)
      continue;
    const auto& selection = journal->header->selection;
    const size_t own = selection ? ++votes[selection] : 0;
    if (best == nullptr || own > votes[best->header->selection]) best = journal;
  }
  if (best != nullptr) return *best;
  if (!journals[0]->damage.empty()) throw Error("damaged results: " + journals[0]->damage[0]);
  throw Error("these are only the results of ctest --rerun-failed",
              "merge them together with those of the run that failed");
}

class Merger {
 public:
  explicit Merger(const Run& run) : run_(run), reruns_(run) {}

  Merged merge() {
    merged_.run = &run_;
    merged_.rerun_shards = reruns_.shards();
    for (const Journal& journal : run_.journals) {
      if (!reruns_.is_wholly_replaced(*journal.header)) merged_.journals.push_back(&journal);
    }
    const Journal& reference = reference_among(merged_.journals);
    merged_.reference = reference.header.get();
    merged_.roster = roster_from_text(reference.roster.value_or(""));
    add_planned_cases();
    for (const Journal& journal : run_.journals) {
      for (const Attempt& attempt : journal.attempts) add_attempt(attempt);
    }
    for (size_t at = 0; at < merged_.cases.size(); ++at) judge(merged_.cases[at], attempts_[at]);
    merged_.failed_checks = check_run(merged_);
    merged_.notes = notes_on(merged_);
    return std::move(merged_);
  }

 private:
  void add_planned_cases() {
    for (size_t number = 0; number < merged_.roster.matrices.size(); ++number) {
      const Roster::Matrix& matrix = merged_.roster.matrices[number];
      matrix.for_each_planned([&](size_t combination, uint32_t shard) {
        add_case({matrix.case_name(combination), {{number, combination, shard}}});
      });
    }
  }

  void add_case(MergedCase entry) {
    positions_.emplace(entry.name, merged_.cases.size());
    merged_.cases.push_back(std::move(entry));
    attempts_.emplace_back();
  }

  void add_attempt(const Attempt& attempt) {
    if (positions_.count(attempt.name) == 0) {
      // CTest's list of failures can be older than the run, and so name cases that it never
      // planned.
      const bool may_be_stray = attempt.start->purpose == JournalHeader::Purpose::RerunCases ||
                                reruns_.is_wholly_replaced(*attempt.start);
      if (may_be_stray && attempt.outcome.verdict != Verdict::Failed) return;
      add_case({attempt.name, {}});
    }
    attempts_[positions_.at(attempt.name)].push_back(&attempt);
  }

  void judge(MergedCase& entry, const Attempts& attempts) {
    const auto& planned = entry.planned;
    Expected expected = Expected::Never;
    if (planned)
      expected = merged_.roster.matrices[planned->matrix].is_fixture ? Expected::AtLeastOnce
                                                                     : Expected::Once;
    entry.history = history_of(attempts, expected, [&](const Attempt& attempt) {
      return reruns_.is_wholly_replaced(*attempt.start) ||
             (planned && reruns_.is_replaced(*attempt.start, planned->shard));
    });
    ++merged_.counts[static_cast<size_t>(entry.verdict())];
  }

  const Run& run_;
  const ShardReruns reruns_;
  Merged merged_;
  std::unordered_map<std::string, size_t> positions_;  ///< Where each name is among the cases.
  std::vector<Attempts> attempts_;                     ///< By case.
};

}  // namespace

Strings MergedCase::earlier_verdicts() const {
  Strings verdicts;
  for (const Attempt* attempt : history.replaced) {
    // The JSON format is stable, and like the journal it calls an expected failure `skipped` here.
    verdicts.push_back(verdict_name(stored_verdict(attempt->outcome.verdict)));
  }
  if (verdicts.empty() && planned && !history.counting.empty() &&
      history.counting[0]->start->purpose == JournalHeader::Purpose::RerunCases)
    verdicts.push_back(final_verdict_name(FinalVerdict::Missing));
  return verdicts;
}

std::string check_name(Check check) {
  constexpr std::array<const char*, 8> kNames = {"damaged",       "plans_differ",  "alarm",
                                                 "missing_shard", "missing",       "repeated",
                                                 "failed",        "nothing_tested"};
  return kNames[static_cast<size_t>(check)];
}

Merged merge_run(const Run& run) {
  return Merger(run).merge();
}

}  // namespace gpu_sharding
