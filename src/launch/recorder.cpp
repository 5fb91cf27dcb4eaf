#include "launch/recorder.h"

#include <cmath>

#include "harness/registry.h"
#include "journal/writer.h"
#include "launch/verdict.h"
#include "os/environment.h"

namespace gpu_sharding {
namespace {

constexpr size_t kLongestTail = 8192;

double to_tenths_of_milliseconds(double seconds) {
  return std::round(seconds * 1e4) / 1e4;
}

}  // namespace

void OutputTail::add(std::string_view piece) {
  kept_ += piece;
  if (kept_.size() > 4 * kLongestTail) kept_.erase(0, kept_.size() - 2 * kLongestTail);
}

std::string OutputTail::text() const {
  return kept_.size() > kLongestTail ? "[...]" + kept_.substr(kept_.size() - kLongestTail) : kept_;
}

Recorder::Recorder(const Job& job, const Batch& batch)
    : job_(job), next_began_(os::clock_seconds()) {
  if (!job.recording) return;
  journal_ = os::variable(job.recording->journal_variable);
  if (!os::variable(job.recording->repeats_variable())) return;
  for (const BatchMember& member : batch)
    add(member, failure("it was killed before it ended, as by ctest --timeout"));
  for (Attempt& attempt : attempts_) attempt.provisional = true;
  write();
}

void Recorder::add(const BatchMember& member, Outcome outcome) {
  if (!job_.recording) return;
  Attempt attempt{member.test_name, std::move(outcome), to_tenths_of_milliseconds(next_began_),
                  job_.recording->plan, job_.recording->device};
  if (auto& seconds = attempt.outcome.seconds) {
    next_began_ += *seconds;
    seconds = to_tenths_of_milliseconds(*seconds);
  }
  if (job_.visibility) attempt.visible = join(job_.visibility->devices, ",");
  if (attempt.outcome.verdict == Verdict::Failed) {
    OutputTail tail;
    tail.add(attempt.outcome.output.value_or(""));
    attempt.outcome.output = tail.text();
    attempt.command = reproduction_of(job_, member);
  }
  attempts_.push_back(std::move(attempt));
}

void Recorder::write() {
  if (journal_) append_attempts(*journal_, attempts_);
  attempts_.clear();
}

std::string reproduction_of(Job job, const BatchMember& member) {
  job.case_id = member.id;
  return reproduction(without_harness(std::move(job)));
}

}  // namespace gpu_sharding
