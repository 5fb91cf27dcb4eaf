#include "project/single_case.h"

#include "ctest/device_variables.h"
#include "os/environment.h"
#include "plan/jobs.h"
#include "plan/reasons.h"
#include "report/locate.h"

namespace gpu_sharding {
namespace {

/// A matrix that could not be listed has no cases, which is the better reason for an unknown name.
FoundCase find_listed_case(const Plan& plan, const std::string& name) {
  try {
    return find_case(plan, name);
  } catch (const Error&) {
    for (const MatrixPlan& part : plan.matrices) {
      const auto& failure = part.matrix->listing_failure;
      if (failure && starts_with(name, part.matrix->label + "/")) throw Error(failure->error);
    }
    throw;
  }
}

/// Being large only keeps a case out of the levels, so that is no bar to running it by name.
void refuse_if_barred(const Case& current, const Eligibility& eligibility, const Machine& machine) {
  const auto& barred = eligibility.barred;
  if (!barred || skip_for(barred->rule) == Skip::Large) return;
  const Place* place = barred->place;
  const bool is_the_machine = barred->rule != Rule::SkipMark && barred->rule != Rule::Invalid;
  throw Error(
      cat(current.name(), " cannot run: ", barred_reason(current, eligibility, *barred),
          place != nullptr && place->call ? cat(" (", file_and_line(*place->call), ")") : ""),
      is_the_machine ? "this machine: " + machine.description() : "");
}

}  // namespace

Settings settings_for_named_case(const Manifest& manifest, const Overrides& overrides,
                                 const Strings& command) {
  Settings settings = gather_planning_settings(manifest, overrides);
  settings.sharding = {};
  settings.where.reset();
  if (!command.empty()) settings.wrapper = command;
  return settings;
}

FoundCase find_named_case(PlannedTree& tree, const std::string& name, const Sink& tell) {
  tree.list([&](Plan& plan) { list_named_cases(plan, {name}); });
  const FoundCase found = find_listed_case(tree.plan(), name);
  const Case current(*found.part->set, tree.plan().machine, found.number);
  current.forgive_options();
  if (const Strings fixtures = current.listed("FIXTURES_REQUIRED"); !fixtures.empty())
    tell(cat("GpuSharding: only ctest sets up fixtures; this case needs ", join(fixtures, ", "),
             "\n"));
  return found;
}

Job job_of_case(const PlannedTree& tree, Case current) {
  const Plan& plan = tree.plan();
  const Eligibility eligibility = RuleEvaluator(plan.machine, plan.settings).evaluate(current);
  refuse_if_barred(current, eligibility, plan.machine);

  const size_t group = eligibility.first_group();
  current.bind(group);
  Job job = standalone_job(plan, tree.manifest(), current, os::variable);
  if (eligibility.demand.gpus > 0) {
    const DeviceGroup& devices = plan.machine.groups.at(group);
    job.devices = {devices.device.vendor, eligibility.demand.gpus, devices.ids};
    add_reordered_names(plan, job);
  }
  return job;
}

}  // namespace gpu_sharding
