#include "ctest/batches.h"

#include <utility>

#include "base/hash.h"
#include "base/number.h"
#include "job/arguments.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// CTest's own limit is only a backstop: the launcher must have time to stop the case and say so.
constexpr double kTimeoutGraceSeconds = 30;
/// This is the time limit that `include(CTest)` gives a test. Without any limit, one hang would
/// lose the rest of a batch.
constexpr double kUsualTimeoutSeconds = 1500;

Batch batch_of(const std::vector<Batcher::Entry>& entries) {
  Batch batch;
  for (const Batcher::Entry& entry : entries) batch.push_back(entry.member);
  return batch;
}

std::string batch_name(const Batch& batch) {
  if (batch.size() == 1) return batch[0].test_name;
  return cat(batch[0].test_name, ",", batch.size() - 1, "_more-",
             short_hash(scramble(hash_text(batch_to_text(batch)))));
}

std::string batch_file(const std::string& folder, const std::string& name) {
  return cat(folder, "/batches/", hash_text(name) / 2);
}

}  // namespace

Batcher::Batcher(const Matrix& matrix, const CTestRun& run, const TestSink& sink)
    : matrix_(matrix), run_(run), sink_(sink) {
  if (!matrix.harness) return;
  group_sizes_.resize(matrix.axes[0].rows());
  for (const uint32_t group : matrix.axes[0].groups) ++group_sizes_[group];
}

Batcher::Entry Batcher::entry_for(const Case& current, const Job& job) const {
  if (!job.case_id) return {{job.name}};
  return {{job.name, *job.case_id, group_sizes_[matrix_.axes[0].groups[current.row(0)]]}};
}

void Batcher::add(Job job, Test test, Entry entry, size_t most) {
  job.name.clear();
  job.case_id.reset();
  if (most == 1) return emit(std::move(job), std::move(test), {std::move(entry)});

  std::string key = shell_line(job_to_arguments(job)) + shell_line(test.labels);
  for (const auto& [property, value] : test.properties) key += shell_line({property, value});
  const auto open = open_.try_emplace(key, OpenBatch{std::move(job), std::move(test)}).first;
  open->second.entries.push_back(std::move(entry));
  if (open->second.entries.size() < most) return;
  emit_filtered(open->second);
  open_.erase(open);
}

void Batcher::finish() {
  for (const auto& [key, open] : open_) emit_filtered(open);
  open_.clear();
}

/// CTest applies `-R` and `-E` to the batch's name, but the user means its cases. So the batch
/// keeps only the cases that they name, and falls apart if its own name would not get through.
void Batcher::emit_filtered(const OpenBatch& open) const {
  const auto& filters = run_.invocation.filters;
  if (!filters || run_.invocation.reruns_failed) return emit(open.job, open.test, open.entries);
  Entries named;
  std::copy_if(open.entries.begin(), open.entries.end(), std::back_inserter(named),
               [](const Entry& entry) { return entry.passes_name_filters; });
  if (named.empty()) {
    if (filters->asks_for_name(batch_name(batch_of(open.entries))))
      emit(open.job, open.test, open.entries);
  } else if (!filters->has_name_patterns() || filters->matches_name(batch_name(batch_of(named)))) {
    emit(open.job, open.test, named);
  } else {
    for (const Entry& entry : named) emit(open.job, open.test, {entry});
  }
}

void Batcher::emit(Job job, Test test, const Entries& entries) const {
  constexpr double kLongestCTestTimeout = 1e7;
  const Batch batch = batch_of(entries);
  job.name = test.name = batch_name(batch);
  if (batch.size() > 1) {
    job.batch_file = batch_file(run_.folder, job.name);
    const std::string text = batch_to_text(batch);
    if (os::read_file_if_readable(*job.batch_file) != text) os::write_file(*job.batch_file, text);
    if (!job.timeout) job.timeout = run_.invocation.timeout.value_or(kUsualTimeoutSeconds);
    for (const BatchMember& member : batch) test.cases.push_back(member.test_name);
  } else if (job.harness) {
    job.case_id = batch[0].id;
  }
  test.arguments = job_to_arguments(job);
  test.arguments.insert(test.arguments.begin(), "run");
  test.properties["SKIP_RETURN_CODE"] = cat(kSkipExitCode);
  if (job.timeout) {
    // In the worst case the launcher bisects down to every case, which takes 2n - 1 processes.
    const auto processes = static_cast<double>(2 * batch.size() - 1);
    test.properties["TIMEOUT"] = format_number(
        std::min(processes * (*job.timeout + kTimeoutGraceSeconds), kLongestCTestTimeout));
  }
  if (entries[0].cost) {
    double total = 0;
    for (const Entry& entry : entries) total += entry.cost.value_or(0);
    test.properties["COST"] = format_number(total);
  }
  sink_(test);
}

std::set<std::string> expand_batches(const std::set<std::string>& names,
                                     const std::string& folder) {
  std::set<std::string> opened;
  for (const std::string& name : names) {
    const auto text = os::read_file_if_readable(batch_file(folder, name));
    for (const BatchMember& member : text ? batch_from_text(*text) : Batch{{name}})
      opened.insert(member.test_name);
  }
  return opened;
}

}  // namespace gpu_sharding
