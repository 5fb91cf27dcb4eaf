#include "probe/nvml.h"

#include <array>

#include "probe/driver.h"

namespace gpu_sharding {
namespace {

/// These are values of `nvmlClockType_t`.
enum class NvmlClock : int { Sm = 1, Memory = 2 };

constexpr int kNvmlGpuLost = 15;
constexpr unsigned kNvmlMigEnabled = 1;

Problem nvml_problem(const char* call, std::optional<int> status) {
  static const std::vector<KnownStatus> known = {
      {4, Cause::ManagementError, "NVML has no permission"},
      {9, Cause::ManagementError, "NVML finds no driver, or is the toolkit's stub"},
      {kNvmlGpuLost, Cause::ManagementError, "NVML says that a GPU has fallen off the bus"},
      {18, Cause::ManagementError, "version mismatch between NVML and the NVIDIA kernel module"}};
  Problem problem = call_problem(Vendor::Nvidia, call, status, known, "NVML failed");
  problem.cause = Cause::ManagementError;
  return problem;
}

void complete_device(Device& device, const os::Library& nvml, void* handle) {
  const auto clock = [&](NvmlClock which) {
    unsigned megahertz = 0;
    return positive_if_ok(nvml.call("nvmlDeviceGetMaxClockInfo", handle, which, &megahertz),
                          megahertz, 1'000'000);
  };
  if (!device.clock_hz) device.clock_hz = clock(NvmlClock::Sm);
  if (!device.memory_clock_hz) device.memory_clock_hz = clock(NvmlClock::Memory);
  if (!device.name) {
    device.name = text_from([&](char* out, int size) {
      return nvml.call("nvmlDeviceGetName", handle, out, static_cast<unsigned>(size));
    });
  }
  std::array<unsigned long long, 3> total_free_used{};
  if (!device.memory) {
    device.memory = positive_if_ok(
        nvml.call("nvmlDeviceGetMemoryInfo", handle, total_free_used.data()), total_free_used[0]);
  }
  unsigned bits = 0;
  if (!device.memory_bus_bits && !device.mig) {
    device.memory_bus_bits =
        positive_if_ok(nvml.call("nvmlDeviceGetMemoryBusWidth", handle, &bits), bits);
  }
}

std::optional<std::string> nvml_uuid(const os::Library& nvml, void* handle) {
  return text_from([&](char* out, int size) {
    return nvml.call("nvmlDeviceGetUUID", handle, out, static_cast<unsigned>(size));
  });
}

/// A card that cannot be partitioned answers with an error. Only the current mode counts, because
/// the pending one starts with the next reset.
bool is_in_mig_mode(const os::Library& nvml, void* card) {
  unsigned current = 0;
  unsigned pending = 0;
  return nvml.call("nvmlDeviceGetMigMode", card, &current, &pending) == 0 &&
         current == kNvmlMigEnabled;
}

void add_mig_instances(Strings& uuids, const os::Library& nvml, void* card) {
  unsigned slots = 0;
  if (nvml.call("nvmlDeviceGetMaxMigDeviceCount", card, &slots) != 0) return;
  for (unsigned slot = 0; slot < slots; ++slot) {
    void* instance = nullptr;
    if (nvml.call("nvmlDeviceGetMigDeviceHandleByIndex", card, slot, &instance) != 0) continue;
    if (const auto uuid = nvml_uuid(nvml, instance)) uuids.push_back(*uuid);
  }
}

/// CUDA hides the whole cards from a process that sees a MIG instance, so only NVML knows them all.
void list_instances_and_cards(Profile& profile, const os::Library& nvml) {
  unsigned cards = 0;
  if (nvml.call("nvmlDeviceGetCount_v2", &cards) != 0) return;
  for (unsigned index = 0; index < cards; ++index) {
    void* card = nullptr;
    if (nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &card) != 0) continue;
    if (is_in_mig_mode(nvml, card)) {
      add_mig_instances(profile.mig_instances, nvml, card);
    } else if (const auto uuid = nvml_uuid(nvml, card)) {
      profile.whole_cards.push_back(*uuid);
    }
  }
  if (profile.mig_instances.empty()) profile.whole_cards.clear();
}

}  // namespace

void complete_from_nvml(Profile& profile) {
  const os::Library nvml({"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"});
  if (!nvml.is_loaded()) return;
  if (const auto status = nvml.call("nvmlInit_v2"); status != 0) {
    profile.problems.push_back(nvml_problem("nvmlInit_v2", status));
    return;
  }
  list_instances_and_cards(profile, nvml);
  const auto version = text_from([&](char* out, int size) {
    return nvml.call("nvmlSystemGetDriverVersion", out, static_cast<unsigned>(size));
  });
  for (Device& device : profile.devices) {
    if (version) device.driver = *version + (device.driver ? ", " + *device.driver : "");
    if (!device.uuid) continue;
    const std::string as_instance = "MIG-" + device.uuid->substr(4);
    if (has(profile.mig_instances, as_instance)) {
      device.mig = true;
      device.uuid = as_instance;
    }
    void* handle = nullptr;
    const auto status = nvml.call("nvmlDeviceGetHandleByUUID", device.uuid->c_str(), &handle);
    if (status == 0) complete_device(device, nvml, handle);
    if (status == kNvmlGpuLost)
      profile.problems.push_back(nvml_problem("nvmlDeviceGetHandleByUUID", status));
  }
}

}  // namespace gpu_sharding
