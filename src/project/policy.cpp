#include "project/policy.h"

#include "base/json.h"
#include "ctest/own_scheme.h"
#include "ctest/resources.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/locks.h"
#include "os/spawn.h"
#include "project/devices.h"

namespace gpu_sharding {
namespace {

using Members = std::vector<DevicePolicy::Member>;

bool has_retries(const Plan& plan) {
  if (plan.settings.retries) return *plan.settings.retries > 0;
  return has_any(plan.matrices, [](const MatrixPlan& part) {
    const auto& changes = part.matrix->changes;
    return part.matrix->options.retries || has_any(changes, [](const OptionChange& change) {
             return change.options.retries != nullptr;
           });
  });
}

Members members_of(const Machine& machine) {
  Members members;
  for (const DeviceGroup& group : machine.groups) {
    for (const std::string& id : group.ids) members.push_back({group.device.vendor, id, ""});
  }
  return members;
}

/// Returns the devices that a spec of the user's lets CTest hand out. Throws if it cannot be read.
Members members_in_spec(const std::string& path, const Machine& machine) {
  const Json spec =
      Json::parse(os::read_user_file(path), Json::RepeatedKeys::Keep, Json::Comments::Skip);
  Members members;
  for (size_t group = 0; group < machine.groups.size(); ++group) {
    const Json* devices = spec.at("local").array().at(0).find(resource_type(group));
    for (size_t at = 0; devices != nullptr && at < devices->array().size(); ++at) {
      const Json& device = devices->array()[at];
      const Json* slots = device.find("slots");
      // A device with fewer slots takes only some cases, so none is moved there.
      if (slots == nullptr || slots->integer() < kSlots) continue;
      members.push_back({machine.groups[group].device.vendor, device.at("id").string(), "",
                         static_cast<int>(std::min<int64_t>(slots->integer(), 1'000'000))});
    }
  }
  return members;
}

void add_members(DevicePolicy& policy, const Machine& machine, const Manifest& manifest,
                 const CTestRun& run, const std::string& configured_spec) {
  policy.devices = members_of(machine);
  if (!run.allocates_gpus) return;
  policy.may_move = !may_name_a_spec(manifest, run) || run.invocation.resource_spec;
  try {
    if (const auto spec = named_spec(run, configured_spec))
      policy.devices = members_in_spec(*spec, machine);
  } catch (const std::exception&) {
    policy.may_move = false;
  }
}

/// Returns a path to which an ending is to be added. An installed tree may be read-only.
std::string stem_of_own_files(const CTestRun& run, const std::string& start) {
  const std::string folder = run.folder + "/devices";
  os::make_new_folder(folder);
  if (!os::is_writable(folder)) return "/tmp/gpu-sharding-" + start;
  os::remove_old_files(folder, kDaysOfLongestRun);
  return cat(folder, "/", start);
}

}  // namespace

std::optional<DevicePolicy> make_policy(const Plan& plan, const Manifest& manifest,
                                        const CTestRun& run, const std::string& start,
                                        const std::string& configured_spec, const Sink& tell) {
  const Settings& settings = plan.settings;
  if (plan.machine.groups.empty()) return std::nullopt;
  const bool is_probed = plan.is_for_probed_devices();
  DevicePolicy policy;
  if (!settings.health_check && is_probed) {
    policy.checker = DevicePolicy::Checker::Probe;
    policy.check_command = {probe_program(), "check"};
  } else if (settings.health_check && !settings.health_check->empty()) {
    policy.checker = DevicePolicy::Checker::Command;
    policy.check_command = *settings.health_check;
    const std::string shells = os::variable("PWD").value_or("");
    policy.check_directory = os::is_folder(shells) ? shells : run.start_directory;
    const auto program = os::program_file({policy.check_command, {}, policy.check_directory});
    if (!program || !os::is_executable(*program)) {
      tell(cat("GPU_SHARDING_HEALTH_CHECK: ", quote(policy.check_command[0]),
               " is no program that can be started, so a bad GPU will not be retired"));
    }
  }
  try {
    if (is_probed && settings.lease_file) {
      const os::ByteLocks trial(*settings.lease_file);
      policy.lease_file = *settings.lease_file;
    }
  } catch (const Error& error) {
    tell(cat("this run does not take turns with others on the GPUs: ", error.message,
             "; GPU_SHARDING_LEASES names another file"));
  }
  if (policy.checker == DevicePolicy::Checker::None && policy.lease_file.empty() &&
      !has_retries(plan))
    return std::nullopt;

  const std::string stem = stem_of_own_files(run, start);
  policy.retired_file = stem + ".retired";
  // A case that moves must still take turns with those of its own run.
  if (policy.lease_file.empty()) policy.lease_file = stem + ".leases";
  policy.check_seconds = settings.probe_timeout;
  policy.ctest_process = run.process;
  add_members(policy, plan.machine, manifest, run, configured_spec);
  for (DevicePolicy::Member& member : policy.devices) {
    for (const Device& device : plan.machine.devices) {
      if (is_probed && device.vendor == member.vendor && device.id == member.id)
        member.uuid = device.uuid.value_or("");
    }
  }
  return policy;
}

}  // namespace gpu_sharding
