#include "launch/recorder.h"

#include <cmath>

#include "harness/registry.h"
#include "journal/writer.h"
#include "launch/verdict.h"
#include "os/environment.h"

namespace gpu_sharding {
namespace {

/// A whole suite may skip itself, so a skip keeps only the end of its output, which says why.
Boxed<std::string> brief_output(const Outcome& outcome) {
  constexpr size_t kMostOfASkip = 1024;
  if (!outcome.output || outcome.output->empty()) return {};
  const std::string& whole = *outcome.output;
  return whole.size() <= kMostOfASkip ? whole : "[...]" + whole.substr(whole.size() - kMostOfASkip);
}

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
  // Launchers begin far apart, with numbers that every reader of JSON takes whole.
  last_process_ = static_cast<int64_t>(scramble(hash_text(os::unique_name())) >> 12U);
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
    record.key = keys_.value().best_key_of(job, member, os::variable);
    next_began_ = os::clock_seconds();
    if (!may_repeat_) continue;
    Attempt killed{member.test_name,
                   failure("it was killed before it ended, as by ctest --timeout"),
                   to_tenths_of_milliseconds(next_began_),
                   circumstances,
                   Evidence{reproduction_of(job, member)},
                   record.key,
                   Attempt::Stage::Provisional};
    killed.outcome.output = std::string();
    records.emplace_back(std::move(killed));
  }
  if (!records.empty()) append_records(*journal_, records);
}

void Recorder::resume(const std::optional<Visibility>& visibility) {
  // The times of a case's attempts and of a fault must differ, also after they are rounded.
  next_began_ = std::max(os::clock_seconds(), next_began_) + 2e-4;
  if (visibility) visible_ = join(visibility->devices, ",");
}

void Recorder::reopen(const std::string& name) {
  if (!journal_) return;
  Attempt& attempt = cases_.at(name).attempt;
  attempt.began = 0;
  attempt.stage = Attempt::Stage::Ended;
}

void Recorder::add(const BatchMember& member, Outcome outcome, Boxed<Evidence> evidence,
                   bool is_held) {
  if (!journal_) return;
  CaseRecord& record = cases_.at(member.test_name);
  Attempt& attempt = record.attempt;
  if (attempt.began == 0) {
    attempt.began = to_tenths_of_milliseconds(next_began_);
    next_began_ += outcome.seconds.value_or(0);
  } else {
    attempt.stage = Attempt::Stage::Amending;
    is_held = is_held || !held_.empty();  // The line that it amends may be among them.
  }
  if (attempt.visible() != visible_) {
    auto moved = std::make_shared<Circumstances>(*attempt.circumstances);
    moved->visible = visible_;
    attempt.circumstances = moved;
  }
  if (auto& seconds = outcome.seconds) seconds = to_tenths_of_milliseconds(*seconds);
  if (outcome.verdict == Verdict::Failed) outcome.output = outcome.output.value_or("");
  if (outcome.verdict == Verdict::Skipped) outcome.output = brief_output(outcome);
  attempt.evidence = std::move(evidence);
  attempt.key = record.key;
  attempt.process = process_;
  attempt.outcome = std::move(outcome);
  if (is_held) {
    held_.emplace_back(attempt);
  } else {
    append_records(*journal_, {attempt});
  }
  attempt.outcome.output = {};
}

void Recorder::release(const std::vector<Retirement>& retirements) {
  held_.insert(held_.end(), retirements.begin(), retirements.end());
  if (journal_ && !held_.empty()) append_records(*journal_, held_);
  held_.clear();
}

void Recorder::add_lost(const BatchMember& member, const Outcome& outcome) {
  if (!journal_) return;
  CaseRecord& record = cases_.at(member.test_name);
  auto nowhere = std::make_shared<Circumstances>(*record.attempt.circumstances);
  nowhere->visible.reset();
  record.attempt = {member.test_name,
                    outcome,
                    to_tenths_of_milliseconds(next_began_),
                    nowhere,
                    {},
                    record.key,
                    Attempt::Stage::Stranded};
  append_records(*journal_, {record.attempt});
}

void Recorder::add_fault(const std::string& note, Strings cases) const {
  if (!journal_) return;
  const double now = to_tenths_of_milliseconds(std::max(os::clock_seconds(), next_began_));
  append_records(*journal_, {Fault{test_, std::move(cases), note, now}});
}

void Recorder::follow(SharedProcess event) {
  const int64_t ended =
      std::exchange(process_, event == SharedProcess::Begins ? ++last_process_ : 0);
  if (journal_ && event == SharedProcess::EndsWell) append_records(*journal_, {CleanExit{ended}});
  if (journal_ && event == SharedProcess::EndsInDoubt)
    append_records(*journal_, {DoubtfulExit{ended}});
}

void Recorder::finish() {
  if (!journal_ || !keys_.value().have_files_changed()) return;
  std::vector<Record> records;
  for (auto& [name, record] : cases_) {
    Attempt& attempt = record.attempt;
    if (attempt.outcome.verdict != Verdict::Passed || !attempt.key) continue;
    attempt.key = {};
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
