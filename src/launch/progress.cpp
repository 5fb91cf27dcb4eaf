#include "launch/progress.h"

#include <utility>

namespace gpu_sharding {

Progress::Progress(const std::vector<size_t>& retries) {
  for (const size_t own : retries) cases_.push_back({own});
}

/// Returns the cases that are in this state, which are then open.
Progress::Cases Progress::take_cases(State state) {
  Cases taken;
  for (size_t at = 0; at < cases_.size(); ++at) {
    if (cases_[at].state != state) continue;
    cases_[at].state = State::Open;
    taken.push_back(at);
  }
  return taken;
}

Progress::Round Progress::next_round(const std::function<bool()>& ends_matter) {
  const auto any = [&](const auto& holds) { return has_any(cases_, holds); };
  // A failure explains its process's bad end, and may hide what that end says of the cases before
  // it. Those must be proved before a further attempt can make the test pass.
  if (any([](const Entry& own) { return own.ending != SharedProcess::EndsWell; }) &&
      any([](const Entry& own) { return own.state != State::Ended; })) {
    const bool is_strict = ends_matter();
    for (Entry& own : cases_) {
      const SharedProcess ending = std::exchange(own.ending, SharedProcess::EndsWell);
      if (own.state != State::Ended || ending == SharedProcess::EndsWell ||
          (ending == SharedProcess::EndsBadly && !is_strict))
        continue;
      own.state = State::AwaitsProof;
      ++own.proofs;
    }
  }
  Round round;
  for (size_t at = 0; at < cases_.size(); ++at) {
    if (cases_[at].state == State::AwaitsProof) round.cases.push_back(at);
  }
  round.is_proof = !round.cases.empty();
  if (round.cases.empty()) round.cases = take_cases(State::Open);
  // A proof can itself end badly, but not for ever.
  round.is_alone =
      round.cases.empty() || has_any(round.cases, [&](size_t at) { return cases_[at].proofs > 2; });
  if (round.cases.empty()) round.cases = take_cases(State::AwaitsRetry);
  round.needs_check_first =
      has_any(round.cases, [&](size_t at) { return cases_[at].bad_devices > 0; });
  return round;
}

void Progress::add(size_t at, Verdict verdict, bool is_suspect) {
  Entry& entry = cases_[at];
  entry.state = State::Ended;
  entry.verdict = verdict;
  of_process_.push_back(at);
  if (is_suspect || verdict == Verdict::Failed) suspects_.insert(at);
  has_suspect_failure_ = has_suspect_failure_ || verdict == Verdict::Failed;
}

void Progress::add_fault(std::string note, const Cases& cases) {
  suspect_faults_.emplace_back(std::move(note), cases);
}

void Progress::follow(SharedProcess event) {
  for (const size_t at : std::exchange(of_process_, {})) {
    if (event != SharedProcess::Begins && cases_[at].verdict == Verdict::Passed)
      cases_[at].ending = event;
  }
}

bool Progress::is_check_due() const {
  constexpr size_t kFewestSkips = 3;
  return has_suspect_failure_ || !suspect_faults_.empty() ||
         suspects_.size() >= kFewestSkips + acquitted_skips_;
}

Progress::Cases Progress::acquit_devices() {
  Cases retried;
  for (const size_t at : std::exchange(suspects_, {})) {
    Entry& entry = cases_[at];
    if (entry.verdict != Verdict::Failed) {
      ++acquitted_skips_;
    } else if (++entry.failures <= entry.retries) {
      entry.state = State::AwaitsRetry;
      retried.push_back(at);
    }
  }
  for (auto& [note, cases] : std::exchange(suspect_faults_, {})) faults_.push_back(std::move(note));
  has_suspect_failure_ = false;
  return retried;
}

Progress::Blame Progress::blame_devices(size_t count) {
  constexpr size_t kMostBadDevices = 2;
  for (const auto& [note, cases] : suspect_faults_) {
    for (const size_t at : cases) {
      if (cases_[at].state == State::Ended && cases_[at].verdict != Verdict::Failed)
        suspects_.insert(at);
    }
  }
  Blame blame;
  for (const size_t at : std::exchange(suspects_, {})) {
    Entry& entry = cases_[at];
    entry.ending = SharedProcess::EndsWell;
    if ((entry.bad_devices += count) >= kMostBadDevices) {
      entry.verdict = Verdict::Failed;
      blame.ruinous.push_back(at);
    } else {
      entry.state = State::Open;
      blame.voided.push_back(at);
    }
  }
  suspect_faults_.clear();
  has_suspect_failure_ = false;
  return blame;
}

Progress::Cases Progress::abandon() {
  Cases lost;
  for (size_t at = 0; at < cases_.size(); ++at) {
    Entry& entry = cases_[at];
    // A case that was to be tried again keeps its failure.
    const bool keeps_failure =
        entry.failures > 0 && entry.bad_devices == 0 && entry.verdict == Verdict::Failed;
    if (std::exchange(entry.state, State::Ended) != State::Ended && !keeps_failure)
      lost.push_back(at);
  }
  return lost;
}

}  // namespace gpu_sharding
