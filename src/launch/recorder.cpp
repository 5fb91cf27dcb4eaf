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

Recorder::Recorder(const Job& test) : test_(test.name) {
  if (test.recording) journal_ = os::variable(test.recording->journal_variable);
  if (!journal_) return;
  const std::string folder = os::variable(test.recording->folder_variable()).value_or(".");
  identities_.emplace(folder);
  keys_.emplace(folder, os::variable(test.recording->source_variable()).value_or(""), *journal_);
  may_repeat_ = os::variable(test.recording->repeats_variable()).has_value();
}

void Recorder::announce(const Job& job, const Batch& batch) {
  if (!journal_) return;
  const Recording& recording = job.recording.value();
  const Strings& environment = job.processes[0].environment;
  Strings choice = recording.programs;
  choice.push_back(loader_choices(environment));
  const auto [programs, is_new] = programs_.try_emplace(std::move(choice));
  if (is_new)
    programs->second = identities_.value().of(recording.programs, {{}, environment, job.directory});
  const auto circumstances = circumstances_of(job, programs->second);
  std::vector<Record> records;
  for (const BatchMember& member : batch) {
    CaseRecord& record = cases_[member.test_name] = {{member.test_name, {}, 0, circumstances}};
    if (recording.key) {
      const auto made = keys_.value().key_of(job, member, os::variable);
      if (const Key* key = std::get_if<Key>(&made)) record.key = *key;
      record.awaits_the_end =
          recording.key->has_wrapper && (batch.size() > 1 || job.worker_arguments);
    }
    next_began_ = os::clock_seconds();
    if (!may_repeat_) continue;
    Attempt killed{member.test_name,
                   failure("it was killed before it ended, as by ctest --timeout"),
                   to_tenths_of_milliseconds(next_began_),
                   circumstances,
                   reproduction_of(job, member),
                   record.key,
                   Attempt::Stage::Provisional};
    killed.outcome.output = std::string();
    records.emplace_back(std::move(killed));
  }
  if (!records.empty()) append_records(*journal_, records);
}

void Recorder::add(const Job& job, const BatchMember& member, Outcome outcome) {
  if (!journal_) return;
  CaseRecord& record = cases_.at(member.test_name);
  Attempt& attempt = record.attempt;
  if (attempt.began == 0) {
    attempt.began = to_tenths_of_milliseconds(next_began_);
    next_began_ += outcome.seconds.value_or(0);
  } else {
    attempt.stage = Attempt::Stage::Amending;
  }
  if (auto& seconds = outcome.seconds) seconds = to_tenths_of_milliseconds(*seconds);
  const bool has_failed = outcome.verdict == Verdict::Failed;
  if (has_failed) outcome.output = outcome.output.value_or("");
  attempt.command = has_failed ? reproduction_of(job, member) : Boxed<std::string>();
  attempt.key =
      record.awaits_the_end && outcome.verdict == Verdict::Passed ? Boxed<Key>() : record.key;
  attempt.outcome = std::move(outcome);
  append_records(*journal_, {attempt});
  attempt.outcome.output = {};
}

void Recorder::add_fault(const std::string& note, Strings cases) const {
  if (!journal_) return;
  const double now = to_tenths_of_milliseconds(std::max(os::clock_seconds(), next_began_));
  append_records(*journal_, {Fault{test_, std::move(cases), note, now}});
}

void Recorder::doubt(const Strings& cases) {
  for (size_t at = 0; journal_ && at < cases.size(); ++at) cases_.at(cases[at]).is_doubted = true;
}

void Recorder::finish(Verdict verdict) {
  if (!journal_) return;
  const bool have_files_changed = keys_.value().have_files_changed();
  std::vector<Record> records;
  for (auto& [name, record] : cases_) {
    Attempt& attempt = record.attempt;
    const bool is_sound = record.key && !have_files_changed && !record.is_doubted &&
                          (!record.awaits_the_end || verdict != Verdict::Failed);
    if (attempt.outcome.verdict != Verdict::Passed || is_sound == static_cast<bool>(attempt.key))
      continue;
    attempt.key = is_sound ? record.key : Boxed<Key>();
    attempt.stage = Attempt::Stage::Amending;
    records.emplace_back(attempt);
  }
  if (!records.empty()) append_records(*journal_, records);
}

std::string reproduction_of(Job job, const BatchMember& member) {
  job.case_id = member.id;
  return reproduction(without_harness(std::move(job)));
}

}  // namespace gpu_sharding
