#include "os/drivers.h"

#include <set>

#include "os/files.h"

namespace gpu_sharding::os {
namespace {

std::string first_line_of(const std::string& path) {
  const std::string text = read_head(path, 4096);
  return text.substr(0, text.find('\n'));
}

}  // namespace

std::string kernel_driver_versions() {
  // Where amdgpu comes with the kernel, it has no version of its own.
  const std::string amd = is_folder("/sys/module/amdgpu")
                              ? first_line_of("/sys/module/amdgpu/version") +
                                    first_line_of("/proc/sys/kernel/osrelease")
                              : "";
  return first_line_of("/proc/driver/nvidia/version") + amd +
         read_head("/usr/local/Ascend/driver/version.info", 4096);
}

std::string kernel_device_models() {
  std::set<std::string> models;
  for (const std::string& gpu : entries_by_age("/proc/driver/nvidia/gpus"))
    models.insert(first_line_of(gpu + "/information"));
  for (const std::string& gpu : entries_by_age("/sys/bus/pci/drivers/amdgpu"))
    models.insert(first_line_of(gpu + "/device"));
  return join({models.begin(), models.end()}, "\n");
}

}  // namespace gpu_sharding::os
