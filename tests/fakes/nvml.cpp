// A stand-in for libnvidia-ml.so.1. Like the real one it ignores CUDA_VISIBLE_DEVICES and has an
// order of its own. It gives the readings whose keys start with `nvml_`.

#include <nvml.h>

#include "readings.h"

namespace {

std::vector<fake::Reading> devices;

fake::Reading& reading_of(nvmlDevice_t handle) {
  return *reinterpret_cast<fake::Reading*>(handle);
}

nvmlReturn_t give(fake::Reading& device, nvmlDevice_t* handle) {
  *handle = reinterpret_cast<nvmlDevice_t>(&device);
  return device.count("nvml_lost") == 0 ? NVML_SUCCESS : NVML_ERROR_GPU_IS_LOST;
}

nvmlReturn_t status(bool succeeded) {
  return succeeded ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

}  // namespace

nvmlReturn_t nvmlInit() {
  devices = fake::readings("FAKE_NVIDIA");
  std::reverse(devices.begin(), devices.end());
  return static_cast<nvmlReturn_t>(fake::start("FAKE_NVML_FAULT"));
}

nvmlReturn_t nvmlDeviceGetCount(unsigned* count) {
  *count = static_cast<unsigned>(devices.size());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* handle) {
  return give(devices.at(devices.size() - 1 - index), handle);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* handle) {
  for (fake::Reading& device : devices) {
    if (device["uuid"] == uuid) return give(device, handle);
  }
  return NVML_ERROR_NOT_FOUND;
}

// Cards before Ampere have no MIG mode. `nvml_mig_pending` is a mode that awaits a reset.
nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t handle, unsigned* current, unsigned* pending) {
  if (current == nullptr || pending == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
  const fake::Reading& device = reading_of(handle);
  int capability = 0;
  if (fake::read(device, "cc", &capability) && capability < 80) return NVML_ERROR_NOT_SUPPORTED;
  *current = *pending =
      device.count("card") != 0 ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
  fake::read(device, "nvml_mig_pending", pending);
  return NVML_SUCCESS;
}

// Each MIG instance poses as a card with two slots, of which the second is taken.
nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t handle, unsigned* count) {
  *count = 2;
  return status(reading_of(handle).count("card") != 0);
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t handle, unsigned slot,
                                                 nvmlDevice_t* instance) {
  return slot == 1 ? give(reading_of(handle), instance) : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t handle, char* uuid, unsigned size) {
  return status(fake::read_text(reading_of(handle), "uuid", uuid, size));
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t handle, char* name, unsigned size) {
  return status(fake::read_text(reading_of(handle), "nvml_name", name, size));
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t handle, nvmlClockType_t type, unsigned* mhz) {
  if (type != NVML_CLOCK_SM && type != NVML_CLOCK_MEM) return NVML_ERROR_INVALID_ARGUMENT;
  return status(
      fake::read(reading_of(handle), type == NVML_CLOCK_SM ? "nvml_mhz" : "nvml_memory_mhz", mhz));
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t handle, nvmlMemory_t* memory) {
  *memory = {0, 1, 1};
  return status(fake::read(reading_of(handle), "nvml_memory", &memory->total));
}

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t handle, unsigned* bits) {
  return status(fake::read(reading_of(handle), "nvml_bus", bits));
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned int length) {
  const bool is_known =
      fake::read_text(fake::readings("FAKE_NVIDIA").at(0), "driver", version, length);
  return is_known ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}
