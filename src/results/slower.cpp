#include "results/slower.h"

#include <cmath>

#include "base/number.h"
#include "results/speed_change.h"

namespace gpu_sharding {
namespace {

std::string rounded_to(double number, double per_unit) {
  return format_number(std::round(number * per_unit) / per_unit);
}

/// The passes of a lane whose times are known.
class TimedPasses {
 public:
  explicit TimedPasses(const Lane& lane) {
    for (const Journal* journal : lane.starts.journals) {
      starts_.emplace(journal->header.get(), starts_.size());
      std::set<int64_t> processes;
      for (const Attempt& attempt : journal->attempts) {
        if (attempt.process == 0 || processes.insert(attempt.process).second)
          openers_.insert(&attempt);
      }
    }
  }

  static const Attempt* of(const MergedCase& entry) {
    const Attempt* attempt = entry.history.decisive();
    return entry.verdict() == FinalVerdict::Passed && attempt->outcome.seconds ? attempt : nullptr;
  }

  size_t start_of(const Attempt& attempt) const { return starts_.at(attempt.start); }
  /// The first case of a process may pay for the GPU's context, which the later ones do not.
  bool opens_a_process(const Attempt& attempt) const { return openers_.count(&attempt) != 0; }

 private:
  std::map<const JournalHeader*, size_t> starts_;
  std::set<const Attempt*> openers_;
};

struct ComparedCases {
  std::vector<MergedCase*> cases;
  std::vector<TimePair> times;
  size_t unlike = 0;  ///< So many passed in both runs, but did not run in the same way.
};

ComparedCases compare_times(Lane& lane, const Lane& before) {
  const TimedPasses passes(lane);
  const TimedPasses earlier_passes(before);
  const NameIndex positions = before.index();
  ComparedCases compared;
  for (MergedCase& entry : lane.cases) {
    const auto position = positions.find(entry.name);
    const Attempt* now = TimedPasses::of(entry);
    if (now == nullptr || !position || before.cases[*position].verdict() != FinalVerdict::Passed)
      continue;
    const Attempt* then = TimedPasses::of(before.cases[*position]);
    if (then == nullptr || now->device() != then->device() ||
        now->start->wrapper != then->start->wrapper ||
        (passes.opens_a_process(*now) && !earlier_passes.opens_a_process(*then))) {
      ++compared.unlike;
      continue;
    }
    compared.cases.push_back(&entry);
    compared.times.push_back({now->outcome.seconds.value_or(0), then->outcome.seconds.value_or(0),
                              passes.start_of(*now), earlier_passes.start_of(*then)});
  }
  return compared;
}

void note_limits(Strings& notes, const ComparedCases& compared, const SpeedChange& change,
                 double factor) {
  if (compared.unlike > 0) {
    notes.push_back(cat("--slower-than left out ", count_of(compared.unlike, "case"),
                        " that the baseline reused, or ran on another kind of device, under "
                        "another wrapper or later in a shared process"));
  }
  if (compared.cases.empty()) {
    notes.emplace_back("--slower-than found no case with a time in both runs");
    return;
  }
  const double host = *std::max_element(change.host_factors.begin(), change.host_factors.end());
  if (host > std::min(factor, 1.1)) {
    notes.push_back(cat("whole shards took up to ", rounded_to(host, 100),
                        " times as long as in the baseline, which is put down to their hosts"));
  }
  if (change.noise > factor) {
    notes.push_back(cat("the times are so noisy that a case had to be ",
                        rounded_to(change.noise, 100), " times slower to be reported"));
  }
}

/// A check that could not have found a slower case must not pass for one that found none.
std::optional<FailedCheck> blindness_of(const ComparedCases& compared, const SpeedChange& change,
                                        double factor) {
  if (compared.cases.empty() && compared.unlike > 0) {
    return FailedCheck{Check::Slower,
                       "no case's time can be compared with the baseline",
                       {},
                       "give a baseline that ran in the same way, and without REUSE"};
  }
  if (change.noise <= 2 * factor) return std::nullopt;
  return FailedCheck{
      Check::Slower,
      cat("the times differ too much from the baseline's to tell a factor of ",
          format_number(factor)),
      {},
      "many cases have changed, or the host was busy; if it was, run again or raise the factor"};
}

}  // namespace

void check_speed(Lane& lane, const Lane* before, double factor) {
  const ComparedCases compared = before == nullptr ? ComparedCases() : compare_times(lane, *before);
  const SpeedChange change = find_slower(compared.times, factor);
  note_limits(lane.notes, compared, change, factor);
  if (auto blind = blindness_of(compared, change, factor))
    lane.failed_checks.push_back(std::move(*blind));
  if (change.slower.empty()) return;
  FailedCheck failed{Check::Slower,
                     cat(count_of(change.slower.size(), "case is", "cases are"), " more than ",
                         format_number(factor), " times slower than in the baseline")};
  for (const size_t at : change.slower) {
    const double host = change.host_factors[at];
    compared.cases[at]->is_slower = true;
    failed.items.emplace_back(compared.cases[at]->name);
    failed.details.push_back(
        cat(rounded_to(compared.times[at].now, 1000), " s against ",
            rounded_to(compared.times[at].before, 1000), " s",
            std::abs(host - 1) < 0.1
                ? ""
                : cat(", on a host that takes ", rounded_to(host, 100), " times as long")));
  }
  lane.failed_checks.push_back(std::move(failed));
}

}  // namespace gpu_sharding
