#include "ctest/tests.h"

#include "ctest/batches.h"
#include "ctest/journal.h"
#include "ctest/resources.h"
#include "plan/jobs.h"

namespace gpu_sharding {
namespace {

void request_devices(Job& job, Test& test, const Plan& plan, const Case& current, size_t group) {
  const Machine& machine = plan.machine;
  // If the devices are only named or assumed, the user's own resource spec may have other ids. So
  // the launcher checks the ids only of probed devices, or to tell several kinds apart.
  const bool ids_count = machine.groups.size() > 1 ||
                         (machine.basis == Machine::Basis::Found && !plan.settings.device);
  const Demand demand = demand_of(current);
  const DeviceGroup& devices = machine.groups[group];
  job.devices = {devices.device.vendor, demand.gpus, ids_count ? devices.ids : Strings()};
  // The launcher looks for the devices in the first groups, so the user's own come after.
  Strings groups = current.matrix().options.listed("RESOURCE_GROUPS");
  groups.insert(groups.begin(), resource_groups(machine, group, demand));
  test.properties["RESOURCE_GROUPS"] = join(groups, ";");
}

Test guard_test(const Guard& guard) {
  Test test = message_test(guard.name, guard.verdict, guard.message, guard.labels);
  if (guard.fixture) test.properties["FIXTURES_SETUP"] = *guard.fixture;
  return test;
}

/// Returns a disabled test that fails if someone enables it all the same.
Test disabled_test(const Case& current, const Strings& labels) {
  Test test = message_test(current.name(), Verdict::Failed, "not selected", labels);
  test.disabled = true;
  return test;
}

void make_matrix_tests(const Selection& selection, const MatrixSelection& selected_matrix,
                       const Manifest& manifest, const CTestRun& run, const TestSink& sink) {
  const Plan& plan = *selection.plan;
  const MatrixPlan& part = *selected_matrix.part;
  const Options& options = part.matrix->options;
  const Recording recording{journal_variable(run), plan.fingerprint};
  Batcher batcher(*part.matrix, run, sink);
  Case current(*part.set, plan.machine);
  for (const SelectedCase& selected : selected_matrix.registered) {
    const CasePlan& planned = part.cases[selected.number];
    current.seek(selected.number);
    current.bind(planned.group);
    if (!selected.enabled) {
      sink(disabled_test(current, selection.labels_of(selected)));
      continue;
    }
    Job job = make_job(plan, manifest, current);
    Test test{"", {}, selection.labels_of(selected), false, options.properties};
    Recording& own = job.recording.emplace(recording);
    if (planned.on_gpu) {
      request_devices(job, test, plan, current, planned.group);
      own.device = plan.machine.groups[planned.group].device.name;
    }
    Batcher::Entry entry = batcher.entry_for(current, job);
    if (options.cost || plan.settings.timings) entry.cost = planned.cost;
    entry.passes_name_filters = selected.passes_name_filters;
    batcher.add(std::move(job), std::move(test), std::move(entry), batch_limit(plan, current));
  }
  batcher.finish();
}

}  // namespace

void make_tests(const Selection& selection, const Manifest& manifest, const CTestRun& run,
                const TestSink& sink) {
  for (const Guard& guard : selection.guards) sink(guard_test(guard));
  for (const MatrixSelection& matrix : selection.matrices)
    make_matrix_tests(selection, matrix, manifest, run, sink);
}

}  // namespace gpu_sharding
