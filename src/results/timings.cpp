#include "results/timings.h"

#include <cmath>

#include "base/number.h"

namespace gpu_sharding {
namespace {

// A time is near a timing if they differ by no more than this factor, or these seconds. Any change
// to the file moves cases between shards, and shows in its diff.
constexpr double kNearFactor = 1.25;
constexpr double kNearSeconds = 0.01;

/// Rounds to three significant digits, but to no less than a millisecond and no coarser than a
/// second.
double rounded_seconds(double seconds) {
  double per_second = 1000;
  while (per_second > 1 && seconds * per_second >= 1000) per_second /= 10;
  return std::max(std::round(seconds * per_second), 1.0) / per_second;
}

bool is_near(double a, double b) {
  return std::abs(a - b) <= kNearSeconds || std::max(a, b) <= kNearFactor * std::min(a, b);
}

bool is_wrapped(const JournalHeader& start) {
  return !start.wrapper.empty() || start.checks_memory;
}

using CaseTimes = std::vector<std::pair<std::string, double>>;

CaseTimes times_in(const Journal& journal) {
  CaseTimes times;
  for (const Attempt& attempt : journal.attempts) {
    const Outcome& outcome = attempt.outcome;
    const bool ran_whole =
        outcome.verdict == Verdict::Passed || outcome.verdict == Verdict::Xfailed;
    if (ran_whole && outcome.seconds && !attempt.is_void && !is_wrapped(*attempt.start))
      times.emplace_back(attempt.name, *outcome.seconds);
  }
  return times;
}

/// Returns the median ratio of these times to the timings, if a slow host explains it: nearly all
/// of at least three cases are slower. Otherwise it returns 1.
double slowness_of(const CaseTimes& times, const NamedTimings& timings) {
  std::vector<double> ratios;
  for (const auto& [name, seconds] : times) {
    const auto known = timings.find(name);
    if (known != timings.end() && known->second >= kNearSeconds)
      ratios.push_back(seconds / known->second);
  }
  if (ratios.size() < 3) return 1;
  std::sort(ratios.begin(), ratios.end());
  const double median = ratios[ratios.size() / 2];
  return median > 1.1 && ratios[ratios.size() / 5] > std::sqrt(median) ? median : 1;
}

/// Returns the timings of this kind. Those of a file without kinds go to the first that comes.
NamedTimings& timings_of_kind(TimingsByKind& timings, const std::string& kind) {
  for (KindTimings& own : timings) {
    if (own.kind.empty()) own.kind = kind;
    if (own.kind == kind) return own.seconds;
  }
  return timings.emplace_back(KindTimings{kind, {}}).seconds;
}

/// Returns the lane's median time for each case, with those of a slow host scaled to the timings.
NamedTimings times_of_lane(const Lane& lane, const NamedTimings& timings, Strings& notes) {
  std::map<std::string, std::vector<double>> all;
  for (const Journal* journal : lane.starts.journals) {
    if (lane.starts.strangers.count(journal->header.get()) != 0) continue;
    const CaseTimes times = times_in(*journal);
    const double slowness = slowness_of(times, timings);
    for (const auto& [name, seconds] : times) all[name].push_back(seconds / slowness);
    if (slowness <= kNearFactor) continue;
    notes.push_back(cat("the cases of ", lane.name, " on ", journal->header->host, " took ",
                        format_number(std::round(slowness * 10) / 10),
                        " times their timings, which is put down to the host. If the tests have "
                        "all become slower, remove the file"));
  }
  NamedTimings medians;
  for (const auto& [name, own] : all) medians.emplace_hint(medians.end(), name, median_of(own));
  return medians;
}

}  // namespace

Strings update_timings(TimingsByKind& timings, const Merged& merged) {
  Strings notes;
  std::map<std::string, NamedTimings> fastest;
  for (const Lane& lane : merged.lanes) {
    const auto& journals = lane.starts.journals;
    const auto wrapped =
        count_where(journals, [](const Journal* own) { return is_wrapped(*own->header); });
    if (wrapped > 0)
      notes.push_back(cat("no time is taken from cases of ", lane.name,
                          " that ran under a wrapper or -T memcheck"));
    if (wrapped == journals.size()) continue;
    // A lane that has lost its shards on one kind of device is still the lane that it was.
    const KindTimings* known = find_kind(timings, lane.starts.devices);
    const std::string kind =
        known != nullptr && lane.fails(Check::MissingShard) ? known->kind : lane.starts.kind();
    for (const auto& [name, seconds] : times_of_lane(lane, timings_of_kind(timings, kind), notes)) {
      double& least = fastest[kind].try_emplace(name, seconds).first->second;
      least = std::min(least, seconds);
    }
  }
  for (const auto& [kind, times] : fastest) {
    NamedTimings& own = timings_of_kind(timings, kind);
    for (const auto& [name, seconds] : times) {
      const auto [known, is_new] = own.try_emplace(name);
      if (is_new || !is_near(known->second, seconds)) known->second = rounded_seconds(seconds);
    }
  }
  return notes;
}

}  // namespace gpu_sharding
