#include "ctest/script.h"

#include "base/cmake_code.h"
#include "base/number.h"
#include "ctest/journal.h"
#include "ctest/no_match.h"
#include "ctest/rerun.h"
#include "ctest/tests.h"

namespace gpu_sharding {
namespace {

/// Returns the commands that tell every launcher of this run where to record.
std::string journal_script(const std::string& path, const CTestRun& run, bool repeats) {
  const Recording recording{journal_variable(run)};
  return cat("set(ENV{", recording.journal_variable, "} ", cmake_argument(path), ")\n",
             repeats ? cat("set(ENV{", recording.repeats_variable(), "} 1)\n") : "");
}

}  // namespace

std::string ctest_script(const Plan& plan, const Manifest& manifest, const CTestRun& run) {
  const Invocation& invocation = run.invocation;
  const auto failed = FailedLog::find(run);
  const Selection selection =
      failed ? select_for_rerun(plan, invocation, failed->names()) : select_cases(plan, invocation);

  const std::string launcher = run.folder + "/bin/gpu-sharding";
  std::string script;
  std::vector<Test> rerun;
  bool matched = false;
  make_tests(selection, manifest, run, [&](const Test& test) {
    script += test_script(test, launcher);
    matched = matched || (!test.disabled && invocation.filters &&
                          invocation.filters->matches(test.name, test.labels));
    if (failed) rerun.push_back(test);
  });

  if (failed) {
    failed->renumber(rerun, run);
  } else if (!matched && invocation.must_run_a_test && run.started_there &&
             plan.settings.if_empty == IfEmpty::Fail) {
    require_a_match(selection, manifest, run, script);
  }
  if (!invocation.only_lists && !plan.matrices.empty()) {
    const std::string path = record_start(selection, manifest, run, failed.has_value());
    script += journal_script(path, run, failed || invocation.repeats);
  }
  return script;
}

Strings invocation_notices(const Plan& plan, const Invocation& invocation) {
  const Settings& settings = plan.settings;
  if (invocation.reruns_failed) return {};
  if (settings.level && invocation.filters) {
    const std::string& own = settings.levels[*settings.level];
    for (const std::string& level : settings.levels) {
      if (level != own && invocation.filters->asks_for_label(level))
        return {cat("GPU_SHARDING_LEVEL=", own,
                    " is set, so -L finds only the cases that are in that level too")};
    }
  }
  if (settings.level || invocation.filters) return {};
  const size_t running = tally_of(plan).running;
  if (running <= kMostCasesShown) return {};
  return {cat("this run's filters cannot be known, so CTest loads all ", with_commas(running),
              " cases; for one level, GPU_SHARDING_LEVEL=", settings.levels[0], " is much faster")};
}

}  // namespace gpu_sharding
