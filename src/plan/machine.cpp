#include "plan/machine.h"

#include <set>

#include "base/error.h"

namespace gpu_sharding {
namespace {

/// Returns the devices that have the capability. If none has, it returns all NVIDIA devices,
/// changed to have it.
std::vector<Device> as_capability(const std::vector<Device>& devices, int64_t cc) {
  std::vector<Device> exact;
  std::vector<Device> renamed;
  for (Device device : devices) {
    if (device.vendor != Vendor::Nvidia) continue;
    if (device.cc() == cc) exact.push_back(device);
    device.arch = cat(cc);
    renamed.push_back(device);
  }
  return exact.empty() ? renamed : exact;
}

/// Allows a tenth of difference, because cards of one model differ a little, as when one drives a
/// display.
bool has_similar_memory(const Device& a, const Device& b) {
  if (!a.memory || !b.memory) return a.memory == b.memory;
  return std::max(*a.memory, *b.memory) - std::min(*a.memory, *b.memory) <= *a.memory / 10;
}

std::vector<DeviceGroup> group_devices(const std::vector<Device>& devices) {
  std::vector<DeviceGroup> groups;
  for (const Device& device : devices) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](const DeviceGroup& other) {
      return other.device.arch == device.arch && other.device.name == device.name &&
             other.device.mig == device.mig && other.device.integrated == device.integrated &&
             other.device.sm_count == device.sm_count && has_similar_memory(other.device, device);
    });
    if (group == groups.end()) group = groups.insert(group, {device});
    group->device.memory = std::min(group->device.memory, device.memory);
    group->device.compute_mode = std::max(group->device.compute_mode, device.compute_mode);
    group->ids.push_back(device.id);
  }
  if (groups.size() >= 64) throw Error("a machine can have at most 63 kinds of device");
  return groups;
}

bool has_several_cuda_models(const std::vector<Device>& devices) {
  const Device* last = nullptr;
  for (const Device& device : devices) {
    if (device.vendor != Vendor::Nvidia) continue;
    if (last != nullptr && (last->name != device.name || last->arch != device.arch)) return true;
    last = &device;
  }
  return false;
}

}  // namespace

size_t Machine::device_count() const {
  size_t count = 0;
  for (const DeviceGroup& group : groups) count += group.is_on_request ? 0 : group.ids.size();
  // With 0, `GPUS device.count` would make a host case of one whose card is prohibited.
  return count > 0 ? count : devices.size();
}

bool Machine::has_lost_a_vendor() const {
  return basis == Basis::Found && has_any(problems, [&](const Problem& problem) {
           const auto is_its = [&](const Device& device) {
             return device.vendor == problem.vendor;
           };
           return problem.is_fault() && problem.cause != Cause::StubDriver &&
                  !has_any(devices, is_its);
         });
}

std::string Machine::name() const {
  if (basis != Basis::Assumed) return description();
  return "capability " + (exact_spelling ? exact_spelling->text() : devices[0].arch);
}

Strings Machine::kinds() const {
  if (basis == Basis::Assumed) return {name()};
  std::set<std::string> names;
  for (const Device& device : devices) names.insert(device.name.value_or(device.arch));
  return {names.begin(), names.end()};
}

std::string Machine::description() const {
  if (basis == Basis::Assumed) return "no GPU found; planning for " + name();
  Strings parts;
  for (const DeviceGroup& group : groups) {
    const std::string arch = exact_spelling ? exact_spelling->text() : group.device.arch;
    parts.push_back(cat(group.ids.size(), " x ", group.device.name.value_or("GPU"), " (", arch,
                        group.device.compute_mode == ComputeMode::Exclusive ? ", exclusive" : "",
                        group.is_on_request ? ", integrated: only by ARCH" : "", ")"));
  }
  Strings reasons;
  for (const Problem& problem : problems) {
    if (devices.empty() || problem.is_fault()) reasons.push_back(problem.message);
  }
  const char* const link = devices.empty() ? ": " : "; but ";
  return printable(cat(devices.empty() ? "no GPU found" : join(parts, ", "),
                       reasons.empty() ? "" : link, join(reasons, "; ")));
}

Machine make_machine(Profile profile, const Settings& settings) {
  Machine machine;
  machine.has_several_cuda_models = has_several_cuda_models(profile.devices);
  machine.devices = std::move(profile.devices);
  machine.problems = std::move(profile.problems);
  machine.warnings = std::move(profile.warnings);
  machine.exact_spelling = settings.runtime_sm;
  if (const auto cc = settings.runtime_sm ? settings.runtime_sm->cc : settings.target_cc) {
    machine.devices = as_capability(machine.devices, *cc);
    if (machine.devices.empty()) {
      machine.basis = Machine::Basis::Assumed;
      machine.devices.emplace_back().arch = cat(*cc);
    }
  }
  std::vector<Device>& devices = machine.devices;
  const auto is_discrete = [](const Device& device) { return !device.integrated; };
  put_first(devices, is_discrete);
  // A prohibited card counts here, so that its cases do not move to an integrated GPU.
  const bool has_discrete = !devices.empty() && is_discrete(devices.front());
  const auto is_prohibited = [](const Device& device) {
    return device.compute_mode == ComputeMode::Prohibited;
  };
  erase_where(devices, is_prohibited);
  machine.groups = group_devices(devices);
  for (DeviceGroup& group : machine.groups)
    group.is_on_request = has_discrete && group.device.integrated;
  machine.forgives_unknown_facts = machine.devices.empty();
  return machine;
}

Machine while_configuring(Machine machine) {
  if (machine.devices.empty()) machine.basis = Machine::Basis::AnyDevice;
  machine.forgives_unknown_facts = machine.basis != Machine::Basis::Found;
  return machine;
}

}  // namespace gpu_sharding
