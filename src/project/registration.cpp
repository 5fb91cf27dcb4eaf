#include "project/registration.h"

#include "ctest/journal.h"
#include "ctest/resources.h"
#include "ctest/script.h"
#include "os/environment.h"
#include "os/files.h"
#include "project/planned_tree.h"
#include "report/summary.h"
#include "results/merged.h"

namespace gpu_sharding {
namespace {

/// Returns the cases of the latest run that failed on this host, in a CTest that started in this
/// directory.
Strings recorded_failures(const Settings& settings, const std::string& directory) {
  Strings names;
  try {
    const Run run = read_run({settings.results}, std::nullopt);
    for (const MergedCase& entry : merge_run(run).cases) {
      if (entry.verdict() != FinalVerdict::Failed) continue;
      const JournalHeader& start = *entry.history.decisive()->start;
      if (start.host == os::host_name() && start.directory == directory)
        names.push_back(entry.name);
    }
  } catch (const Error&) {
    return {};  // CTest's own list remains.
  }
  return names;
}

Reply register_tests(TreeLocation location, CTestRun run, const Sink& tell) {
  const Manifest& manifest = location.manifest;
  if (manifest.multi_config && run.configuration.empty()) {
    throw Error("this build has several configurations, and none was chosen",
                cat("pass one to ctest with -C: ", join(manifest.configurations, ", ")));
  }
  const auto directory = manifest.find_directory(run.directory);
  if (!directory)
    throw Error(cat(run.directory, " is no longer part of the build"), "run cmake again");
  location.directory = *directory;
  const Settings settings =
      with_scheduled_shard(gather_planning_settings(manifest, {{}, run.configuration}));
  if (run.invocation.reruns_failed)
    run.recorded_failures = recorded_failures(settings, directory_within(manifest, run));

  const PlannedTree tree(std::move(location), settings);
  const Plan& plan = tree.plan();
  for (const Strings& lines : {notices(plan), invocation_notices(plan, run.invocation)}) {
    for (const std::string& line : lines) tell(cat("GpuSharding: ", line, "\n"));
  }
  std::string script = resource_spec_script(plan.machine, run.folder);
  script += ctest_script(plan, tree.manifest(), run);
  return {std::move(script), tree.listing_failures()};
}

/// Returns as much of the settings as can be read, to record that a start has failed.
Settings settings_despite_errors(const Manifest& manifest) {
  Settings settings;
  settings.results = results_folder(manifest);
  try {
    settings = gather_settings(manifest);
    return with_scheduled_shard(settings);
  } catch (const Error&) {
    return settings;
  }
}

}  // namespace

Reply registration_script(const Registration& request, const Sink& tell) {
  const Manifest manifest = read_manifest(request.folder + "/manifest");
  const CTestRun run{read_invocation(os::parent_command_line(), manifest.directory_labels),
                     os::absolute_path(cat(manifest.binary_dir, "/", request.directory)),
                     request.started_there, request.configuration, request.folder};
  try {
    return register_tests({request.folder, manifest}, run, tell);
  } catch (const Error& error) {
    if (!run.invocation.only_lists && !run.invocation.reruns_failed)
      record_failed_start(settings_despite_errors(manifest), error.message);
    throw;
  }
}

}  // namespace gpu_sharding
