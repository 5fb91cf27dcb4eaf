#include "job/job_list.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "job/arguments.h"

namespace gpu_sharding {
namespace {

Strings arguments_of(const Strings& command, const Strings& environment = {}) {
  Job job;
  job.processes = {{command, environment}};
  return job_to_arguments(job);
}

TEST(JobList, GivesBackEachJobAndRefusesAnyPartOfItself) {
  const std::vector<Strings> jobs = {arguments_of({"a", "b"}),
                                     arguments_of({"a", "", ".", "+", "end"}),
                                     arguments_of({"c"}, {"X=1"})};
  std::string entries;
  for (const Strings& job : jobs) append_list_entry(entries, job, jobs[0]);
  const std::string text = job_list_to_text(jobs[0], entries);
  std::vector<Strings> read;
  for (const Job& job : job_list_from_text(text)) read.push_back(job_to_arguments(job));
  EXPECT_EQ(read, jobs);
  for (size_t size = 0; size < text.size(); ++size)
    EXPECT_THROW(job_list_from_text(text.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace gpu_sharding
