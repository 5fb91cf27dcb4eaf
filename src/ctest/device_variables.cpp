#include "ctest/device_variables.h"

#include "base/number.h"
#include "job/visibility.h"
#include "os/environment.h"
#include "plan/demand.h"
#include "plan/jobs.h"

namespace gpu_sharding {
namespace {

/// Says whether the case's properties name the device variable of any vendor.
bool names_device_variable(const Case& current) {
  for (const char* property : {"ENVIRONMENT", "ENVIRONMENT_MODIFICATION"}) {
    for (const std::string& item : current.listed(property)) {
      const std::string name = item.substr(0, item.find('='));
      for (const Vendor vendor : kVendors) {
        if (has(device_variables(vendor), name)) return true;
      }
    }
  }
  return false;
}

}  // namespace

void move_device_variables(const Case& current, Job& job, Test& test) {
  const Device* device = current.bindings().device;
  if (device == nullptr || !names_device_variable(current) || demand_of(current).gpus == 0) return;
  Strings moved;
  for (std::string& change : ctest_environment(current, os::variable)) {
    const std::string name = change.substr(0, change.find('='));
    if (!has(device_variables(device->vendor), name)) continue;
    moved.push_back(std::move(change));
    const auto inherited = os::variable(name);
    test.add_to_list("ENVIRONMENT_MODIFICATION",
                     cat(name, inherited ? "=set:" + *inherited : "=unset:"));
  }
  for (Process& process : job.processes)
    process.environment.insert(process.environment.begin(), moved.begin(), moved.end());
}

// A UUID means the same in every order. But scripts read indices, and devices of one model tie for
// speed, which leaves them in the order of their buses. So indices stay unless there is another
// model, or a list that could be hiding one.
void add_reordered_names(const Plan& plan, Job& job) {
  const auto reorders = [](const Process& process) {
    return may_change(process, kCudaDeviceOrder);
  };
  if (!has_any(job.processes, reorders)) return;
  const Machine& machine = plan.machine;
  const auto allowed = allowed_devices(Vendor::Nvidia, os::variable);
  for (const Device& device : machine.devices) {
    if (device.vendor != Vendor::Nvidia || !is_digits(device.id)) continue;
    const auto position = static_cast<size_t>(parse_integer(device.id).value_or(0));
    if (allowed && position >= allowed->size()) continue;
    const std::string& index = allowed ? (*allowed)[position] : device.id;
    if (!allowed && !machine.has_several_cuda_models) {
      job.reordered_names.push_back(cat(index, "=", index));
    } else if (device.uuid && !plan.settings.device) {  // A saved profile may be another machine's.
      job.reordered_names.push_back(cat(index, "=", *device.uuid));
    }
  }
}

}  // namespace gpu_sharding
