#include "harness/registry.h"

#include "harness/catch2/catch2.h"
#include "harness/gtest/gtest.h"

namespace gpu_sharding {

const std::vector<const Harness*>& all_harnesses() {
  static const std::vector<const Harness*> harnesses = {&gtest_harness(), &catch2_harness()};
  return harnesses;
}

const Harness& harness_named(std::string_view name) {
  for (const Harness* harness : all_harnesses()) {
    if (harness->traits().name == name) return *harness;
  }
  throw Error(cat("the launcher does not know the test framework ", quote(name)));
}

Job without_harness(Job job) {
  if (!job.harness || !job.case_id) return job;
  const Strings arguments = harness_named(*job.harness).arguments_for({{job.name, *job.case_id}});
  for (Process& process : job.processes)
    process.command.insert(process.command.end(), arguments.begin(), arguments.end());
  job.harness.reset();
  job.case_id.reset();
  return job;
}

}  // namespace gpu_sharding
