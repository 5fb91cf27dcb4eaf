#include "ctest/script.h"

#include <utility>

#include "base/cmake_code.h"
#include "base/number.h"
#include "ctest/batches.h"
#include "ctest/guards.h"
#include "ctest/stand_ins.h"
#include "ctest/tests.h"

namespace gpu_sharding {
namespace {

std::string set_variable_code(const std::string& name, const std::string& value) {
  return cat("set(ENV{", name, "} ", cmake_argument(value), ")\n");
}

ClosingOrders closing_orders(const Lineup& lineup, const CTestRun& run,
                             const std::string& journal) {
  const Plan& plan = *lineup.selection.plan;
  ClosingOrders orders{journal, run.folder, run.process, run.invocation.has_stop_time,
                       excuses_empty_run(plan.settings, run.invocation)};
  orders.complaint = lineup.complaint;
  // The orders travel in a variable, which holds 128 KiB.
  constexpr size_t kMostResumed = 200;
  if (run.resumed_journals.size() <= kMostResumed) orders.resumed_journals = run.resumed_journals;
  orders.fixtures_file = write_adopted_fixtures(lineup.tests, run.folder);
  if (lineup.selection.shards.size() < plan.settings.sharding.count || !plan.is_whole)
    return orders;
  if (lineup.is_open) {
    orders.levels_file = write_levels(plan, run.folder);
  } else {
    orders.needs_gpu_pass = covers_a_level(plan, lineup.own, run.ignored_tests);
  }
  return orders;
}

}  // namespace

std::string ctest_script(Lineup lineup, const CTestRun& run,
                         const std::optional<std::string>& journal) {
  std::string script;
  std::string orders;
  if (journal) {
    const Recording recording{journal_variable(run)};
    const bool repeats = lineup.reruns_cases || run.invocation.repeats;
    script = set_variable_code(recording.journal_variable, *journal) +
             set_variable_code(recording.folder_variable(), run.folder) +
             set_variable_code(recording.source_variable(), run.source_dir) +
             set_variable_code(starter_variable(run), cat(run.process));
    script += set_variable_code(recording.policy_variable(),
                                run.policy ? policy_to_text(*run.policy) : "");
    if (repeats) script += set_variable_code(recording.repeats_variable(), "1");
    orders = orders_to_text(closing_orders(lineup, run, *journal));
    if (lineup.closes_by_test) lineup.tests.back().arguments.push_back(std::exchange(orders, {}));
  }
  if (run.has_hook) script += set_variable_code(kOrdersVariable, orders);
  const std::string launcher = run.folder + "/bin/gpu-sharding";
  StandIns listed;
  std::vector<const Strings*> arguments;
  for (const Test& test : lineup.tests) {
    if (!test.is_only_listed) {
      script += test_script(test, launcher);
      continue;
    }
    listed.push_back({test.name, &test.labels});
    arguments.push_back(&test.arguments);
  }
  const auto command_of = [&](size_t at) {
    return cmake_argument(launcher) + cmake_arguments(*arguments[at]);
  };
  if (!listed.empty())
    script +=
        labelled_tests_script(listed, false, command_of, run.directory, run.folder + "/listed");
  return script + run.muting;
}

Strings invocation_notices(const Selection& selection, const Invocation& invocation,
                           Filters& filters) {
  const Settings& settings = selection.plan->settings;
  const size_t cases = selection.count_cases_to_run(false);
  Strings lines;
  const auto has_workers = [](const MatrixSelection& matrix) {
    return !matrix.part->matrix->harness && matrix.part->matrix->has_batches();
  };
  if (!may_share_tests(settings, invocation)) {
    if (!settings.batch && (cases > kMostTests || has_any(selection.matrices, has_workers)))
      lines.emplace_back(
          "this run's filters cannot be known, so each case of a command matrix is a test of its "
          "own; if no filter goes by name, set GPU_SHARDING_BATCH=500");
  } else if (cases > kMostTests) {
    lines.push_back(cat(
        "this run has ", with_commas(cases), " cases, which is more than ", with_commas(kMostTests),
        ", so several share each CTest test; -N, -R and the reports still go by case"));
  }
  if (settings.level && levels_asked_for(selection, ~level_bit(*settings.level), filters) != 0) {
    lines.push_back(cat("GPU_SHARDING_LEVEL=", settings.levels[*settings.level],
                        " is set, so -L finds only the cases that are in that level too"));
  }
  const size_t running = selection.tally.running;
  if (!settings.level && !filters.are_known() && running > kMostCasesShown) {
    lines.push_back(
        cat("this run's filters cannot be known, so CTest loads all ", with_commas(running),
            " cases; for one level, GPU_SHARDING_LEVEL=", settings.levels[0], " is much faster"));
  }
  return lines;
}

}  // namespace gpu_sharding
