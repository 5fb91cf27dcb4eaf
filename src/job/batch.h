#pragma once

#include "job/job.h"

namespace gpu_sharding {

/// One of the cases that share a process.
struct BatchMember {
  std::string test_name;
  CaseId id = {};
  /// How many cases its group has in the program, so that a harness can ask for a whole group.
  size_t group_size = 0;
};
using Batch = std::vector<BatchMember>;

/// Returns the case of a job that has only one.
inline BatchMember member_of(const Job& job) {
  return {job.name, job.case_id.value_or("")};
}

/// A batch travels in a file, because it can be too long for a command line. Its name has a hash of
/// this text, so changing the format renames users' tests.
std::string batch_to_text(const Batch& batch);
Batch batch_from_text(std::string_view text);

}  // namespace gpu_sharding
