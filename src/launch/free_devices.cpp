#include "launch/free_devices.h"

#include "launch/visibility.h"
#include "os/claim.h"
#include "os/inspection.h"

namespace gpu_sharding {
namespace {

/// Returns the devices of the cases that launchers are running. A launcher claims nothing, because
/// every case would pay for that, so this reads the variable that it gave its children.
Strings devices_of_running_cases(const std::string& variable) {
  const auto is_ours = [](int process) { return os::program_name_of(process) == "gpu-sharding"; };
  Strings devices;
  for (const int process : os::all_processes()) {
    const auto parent = os::parent_of(process);
    if (!parent || !is_ours(*parent) || is_ours(process)) continue;
    for (const std::string& entry : os::starting_environment_of(process)) {
      std::string_view list = entry;
      if (!strip_prefix(list, variable + "=")) continue;
      for (std::string& device : split(list, ',')) devices.push_back(std::move(device));
    }
  }
  return devices;
}

}  // namespace

DeviceChoice give_free_devices(Job& job) {
  DeviceChoice choice;
  job.visibility.reset();
  if (!job.devices) return choice;
  const DeviceRequest request = *std::exchange(job.devices, std::nullopt);
  const auto suitable = visibility_of(request.vendor, request.suitable_ids);
  if (!suitable) return choice;
  const Strings busy = devices_of_running_cases(suitable->variable);
  Strings chosen;
  for (const std::string& device : suitable->devices) {
    if (chosen.size() == request.count || has(busy, device)) continue;
    os::Descriptor claim = os::claim_name(cat(suitable->variable, "=", device));
    if (!claim.is_open()) continue;
    os::pass_on(claim);
    choice.claims.push_back(std::move(claim));
    chosen.push_back(device);
  }
  // The devices keep their order, because Ascend takes only ascending lists.
  Visibility& visibility = job.visibility.emplace(*suitable);
  visibility.devices.clear();
  for (const std::string& device : suitable->devices) {
    const bool is_free = has(chosen, device);
    if (!is_free && chosen.size() + choice.shared.size() == request.count) continue;
    if (!is_free) choice.shared.push_back(device);
    visibility.devices.push_back(device);
  }
  return choice;
}

}  // namespace gpu_sharding
