#include "ctest/batch_test.h"

#include "base/hash.h"
#include "base/number.h"
#include "ctest/time_limits.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

std::string batch_file(const std::string& folder, const std::string& name) {
  return cat(folder, "/batches/", hash_text(name) / 2);
}

}  // namespace

std::string batch_name(const Batch& batch) {
  if (batch.size() == 1) return batch[0].test_name;
  return cat(batch[0].test_name, ",", batch.size() - 1, "_more-",
             short_hash(scramble(hash_text(batch_to_text(batch)))));
}

void seal_test(Test& test, Job job, const Batch& batch, const std::optional<std::string>& list,
               double limits, const CTestRun& run) {
  // CTest's own limit is only a backstop: the launcher must have time to stop the case and say so.
  constexpr double kTimeoutGraceSeconds = 30;
  job.name = test.name = batch_name(batch);
  if (batch.size() > 1) {
    const std::string file = batch_file(run.folder, job.name);
    const std::string text = batch_to_text(batch);
    if (os::read_file_if_readable(file) != text) os::write_file(file, text);
    job.timeout = limit_in_batch(job, run);
    if (!list) job.batch_file = file;
  } else if (job.harness) {
    job.case_id = batch[0].id;
  }
  if (list) {
    // The name follows from the content, so that runs can share the folder.
    job.list_file = cat(run.folder, "/jobs/", scramble(hash_text(*list)) / 2);
    os::write_file(*job.list_file, *list);
    // The launcher holds each case to it. CTest would also search the summary.
    test.properties.erase("FAIL_REGULAR_EXPRESSION");
    job.fail_expressions.clear();
  }
  const bool is_left = is_left_to_launcher(job, run);
  if (is_left) test.properties.erase("FAIL_REGULAR_EXPRESSION");
  const bool has_own_limit = job.timeout.has_value();
  if (const auto own = test.properties.find("TIMEOUT_AFTER_MATCH"); own != test.properties.end()) {
    own->second = scaled_property(own->second, run);
  } else if (is_left && !has_own_limit && !run.invocation.has_unknown_timeout) {
    job.timeout = default_limit(run);
    if (job.timeout) take_over_limit(job, test, true);
  }
  test.arguments = launcher_arguments(job);
  test.properties["SKIP_RETURN_CODE"] = cat(kSkipExitCode);
  if (!has_own_limit) return;
  // In the worst case the launcher bisects down to every case, which takes 2n - 1 processes. A
  // worker has the limit for its start, for the case and for its end.
  const auto cases = static_cast<double>(batch.size());
  const double waits = list || job.worker_arguments ? 3 * cases : 2 * cases - 1;
  test.properties["TIMEOUT"] = format_number(
      is_left ? kLongestCTestTimeout
              : std::min(waits * (limits / cases + kTimeoutGraceSeconds), kLongestCTestTimeout));
}

Strings cases_of_test(const std::string& name, const std::string& folder) {
  const auto text =
      contains(name, "_more-") ? os::read_file_if_readable(batch_file(folder, name)) : std::nullopt;
  Strings names;
  for (const BatchMember& member : text ? batch_from_text(*text) : Batch{{name}})
    names.push_back(member.test_name);
  return names;
}

void remove_old_job_lists(const std::string& folder) {
  os::remove_old_files(folder + "/jobs", kDaysOfLongestRun);
}

}  // namespace gpu_sharding
