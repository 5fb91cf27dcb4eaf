#include "probe/driver.h"

namespace gpu_sharding {
namespace {

/// These are values of `aclrtDevAttr`.
enum class AclAttribute : int { AiCores = 101, Memory = 301 };

constexpr int kAclAlreadyStarted = 100002;
constexpr int kAclHighBandwidthMemory = 1;

Problem acl_problem(const char* call, std::optional<int> status) {
  static const std::vector<KnownStatus> known = {
      {0, Cause::NoDevice, "AscendCL sees no device"},
      {107001, Cause::NoDevice, "AscendCL finds no valid device"},
      {207004, Cause::NoDevice, "AscendCL sees no device"},
      {507899, Cause::DriverError, "the Ascend driver has an internal error"}};
  return call_problem(Vendor::Ascend, call, status, known, "AscendCL failed");
}

/// Selects the device, and returns its memory. Older drivers lack the memory attribute, and report
/// only on the selected device.
std::optional<int64_t> selected_memory(const os::Library& acl, int32_t ordinal) {
  if (acl.call("aclrtSetDevice", ordinal) != 0) return std::nullopt;
  size_t free_bytes = 0;
  size_t total = 0;
  const auto status = acl.call("aclrtGetMemInfo", kAclHighBandwidthMemory, &free_bytes, &total);
  acl.call("aclrtResetDevice", ordinal);
  return positive_if_ok(status, total);
}

}  // namespace

Profile probe_ascend() {
  const os::Library acl({"libascendcl.so"});
  if (!acl.is_loaded())
    return {{}, {loading_problem(Vendor::Ascend, acl, "AscendCL", "libascendcl.so")}};
  const char* const no_configuration = nullptr;
  if (const auto status = acl.call("aclInit", no_configuration);
      !status || (*status != 0 && *status != kAclAlreadyStarted)) {
    return {{}, {acl_problem("aclInit", status)}};
  }
  uint32_t count = 0;
  if (const auto status = acl.call("aclrtGetDeviceCount", &count); status != 0 || count == 0) {
    return {{}, {acl_problem("aclrtGetDeviceCount", status)}};
  }
  auto* const soc_name = acl.function<const char*()>("aclrtGetSocName");
  const char* const soc = soc_name == nullptr ? nullptr : soc_name();
  if (soc == nullptr)
    return {{}, {{Vendor::Ascend, Cause::DriverError, "AscendCL gives no chip name"}}};

  Profile profile;
  for (int32_t ordinal = 0; ordinal < static_cast<int32_t>(count); ++ordinal) {
    const auto attribute = [&](AclAttribute which) {
      int64_t value = 0;
      return positive_if_ok(
          acl.call("aclrtGetDeviceInfo", static_cast<uint32_t>(ordinal), which, &value), value);
    };
    Device& device = profile.devices.emplace_back();
    device.vendor = Vendor::Ascend;
    device.id = cat(ordinal);
    device.name = device.arch = soc;
    if (int32_t major = 0, minor = 0, patch = 0;
        acl.call("aclrtGetVersion", &major, &minor, &patch) == 0)
      device.driver = cat("AscendCL ", major, ".", minor, ".", patch);
    device.sm_count = attribute(AclAttribute::AiCores);
    device.memory = attribute(AclAttribute::Memory);
    if (!device.memory) device.memory = selected_memory(acl, ordinal);
  }
  return profile;
}

}  // namespace gpu_sharding
