#include "ctest/no_match.h"

#include "base/cmake_code.h"
#include "base/number.h"
#include "ctest/others.h"
#include "ctest/test.h"

namespace gpu_sharding {
namespace {

/// Returns a script for a second CTest, which can apply patterns that we cannot. Beside `script`,
/// it has a stand-in for each case of the other shards.
std::string with_all_shards(std::string script, const Selection& selection,
                            const Manifest& manifest) {
  const Plan& plan = *selection.plan;
  for (const MatrixSelection& matrix : selection.matrices) {
    if (!plan.settings.sharding.chosen) break;
    Case current(*matrix.part->set, plan.machine);
    for (const SelectedCase& selected : matrix.expected) {
      current.seek(selected.number);
      script += test_script({current.name(), {}, selection.labels_of(selected)}, "none");
    }
  }
  // CTest gives a directory's labels to its tests. Any of them may be those of ours.
  if (!manifest.directory_labels.empty())
    script += cmake_call("set_directory_properties",
                         {"PROPERTIES", "LABELS", join(manifest.directory_labels, ";")});
  return script;
}

}  // namespace

void require_a_match(const Selection& selection, const Manifest& manifest, const CTestRun& run,
                     const std::string& script) {
  const Settings& settings = selection.plan->settings;
  if (settings.sharding.chosen && selection.matches_a_case) return;
  const Strings& filters = run.invocation.filter_arguments;
  const std::vector<OtherTest> others = other_tests(
      run, filters, run.invocation.filters ? "" : with_all_shards(script, selection, manifest));
  if (std::any_of(others.begin(), others.end(),
                  [](const OtherTest& test) { return !test.disabled; }))
    return;
  const Tally& tally = selection.tally;
  throw Error(cat("no test that can run matches 'ctest ", shell_line(filters), "'"),
              cat("the levels are ", join(settings.levels, ", "), ", and of ",
                  count_of(tally.cases, "case"), " ", with_commas(tally.running), " can run",
                  tally.skipped.empty() ? "" : cat(" (", tally.reasons(), ")"),
                  ".\n    'gpu-sharding list' gives the reason for each. To accept an empty run, "
                  "pass --no-tests=ignore"));
}

}  // namespace gpu_sharding
