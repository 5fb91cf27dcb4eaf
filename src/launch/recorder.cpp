#include "launch/recorder.h"

#include <cmath>

#include "harness/registry.h"
#include "journal/writer.h"
#include "launch/verdict.h"
#include "os/environment.h"

namespace gpu_sharding {
namespace {

double to_tenths_of_milliseconds(double seconds) {
  return std::round(seconds * 1e4) / 1e4;
}

}  // namespace

Recorder::Recorder(const Job& job, const Batch& batch) : job_(job), batch_(batch) {
  if (job.recording) journal_ = os::variable(job.recording->journal_variable);
  if (!journal_) return;
  const Recording& recording = *job.recording;
  if (!recording.programs.empty()) {
    programs_ = ProgramIdentities(os::variable(recording.folder_variable()).value_or("."))
                    .of(recording.programs, {{}, job.processes[0].environment, job.directory});
  }
  next_began_ = os::clock_seconds();
  if (!os::variable(recording.repeats_variable())) return;
  std::vector<Record> records;
  for (const BatchMember& member : batch) {
    Attempt attempt = attempt_of(
        member, failure("it was killed before it ended, as by ctest --timeout"), next_began_);
    attempt.stage = Attempt::Stage::Provisional;
    records.emplace_back(std::move(attempt));
  }
  append_records(*journal_, records);
}

Attempt Recorder::attempt_of(const BatchMember& member, Outcome outcome, double began) const {
  Attempt attempt{member.test_name, std::move(outcome), to_tenths_of_milliseconds(began),
                  job_.recording->plan, job_.recording->device};
  if (auto& seconds = attempt.outcome.seconds) seconds = to_tenths_of_milliseconds(*seconds);
  if (job_.visibility) attempt.visible = join(job_.visibility->devices, ",");
  if (job_.devices) attempt.gpus = job_.devices->count;
  if (job_.adoption && job_.adoption->has_own_gpus) attempt.gpus = 1;
  attempt.programs = programs_;
  if (attempt.outcome.verdict == Verdict::Failed) {
    attempt.outcome.output = attempt.outcome.output.value_or("");
    attempt.command = reproduction_of(job_, member);
  }
  return attempt;
}

void Recorder::add(const BatchMember& member, Outcome outcome) {
  if (!journal_) return;
  const auto [began, is_first] = began_.try_emplace(member.test_name, next_began_);
  if (is_first) next_began_ += outcome.seconds.value_or(0);
  Attempt attempt = attempt_of(member, std::move(outcome), began->second);
  if (!is_first) attempt.stage = Attempt::Stage::Amending;
  append_records(*journal_, {std::move(attempt)});
}

void Recorder::add_fault(const std::string& note) const {
  if (!journal_) return;
  Fault fault{
      job_.name, {}, note, to_tenths_of_milliseconds(std::max(os::clock_seconds(), next_began_))};
  for (const BatchMember& member : batch_) fault.cases.push_back(member.test_name);
  append_records(*journal_, {std::move(fault)});
}

std::string reproduction_of(Job job, const BatchMember& member) {
  job.case_id = member.id;
  return reproduction(without_harness(std::move(job)));
}

}  // namespace gpu_sharding
