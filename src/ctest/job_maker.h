#pragma once

#include "ctest/ctest_run.h"
#include "ctest/programs.h"
#include "ctest/test.h"
#include "keys/contents.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// Makes cases' jobs as the launcher will get them, apart from their devices.
class JobMaker {
 public:
  JobMaker(const Plan& plan, const Manifest& manifest, const CTestRun& run);

  /// If there is a doubt, the job's recipe is only for a partial key. `test` gets what an adopted
  /// test needs to fail where the original would.
  Job job_of(const Case& current, Test& test);

  /// Says why the case must run in every start, even if an earlier start of its run has passed it.
  std::optional<Doubt> why_it_must_run(const Case& current) const;

  /// Says why the case of this job can never be reused, whatever its files hold.
  std::optional<Doubt> doubt_about(const Case& current, const Job& job);

  /// Says whether another test's place in the run depends on this case being a test by itself.
  bool is_entangled(const Case& current) const {
    return !entangled_.empty() && entangled_.count(current.test_name()) != 0;
  }

 private:
  size_t program_word_of(const Case& current) const;
  KeyRecipe recipe_of(const Case& current, const Job& job) const;
  uint64_t options_hash(const Case& current, const Job& job) const;

  const Plan& plan_;
  const Manifest& manifest_;
  const CTestRun& run_;
  const std::string variable_;
  const ProgramFinder programs_;
  const std::set<std::string> entangled_;
  /// Each group of devices has a hash of its model and one of its driver. A last entry stands for
  /// all the groups together.
  std::vector<std::pair<uint64_t, uint64_t>> devices_;
  std::map<std::string, bool> are_targets_;  ///< By the path of a program.
};

}  // namespace gpu_sharding
