#include "device/device.h"

#include "base/number.h"
#include "base/suggest.h"

namespace gpu_sharding {
namespace {

/// The names are in the order of `Cause`.
const Strings& cause_names() {
  static const Strings names = {"no_driver", "no_device",        "management_error", "stub_driver",
                                "not_ready", "version_mismatch", "driver_error",     "crash",
                                "hang",      "prohibited"};
  return names;
}

/// The names are in the order of `ComputeMode`.
const Strings& compute_mode_names() {
  static const Strings names = {"shared", "exclusive", "prohibited"};
  return names;
}

}  // namespace

std::string vendor_name(Vendor vendor) {
  switch (vendor) {
    case Vendor::Nvidia: return "nvidia";
    case Vendor::Amd: return "amd";
    case Vendor::Ascend: return "ascend";
  }
  return {};
}

std::optional<Vendor> parse_vendor(std::string_view name) {
  for (const Vendor vendor : kVendors) {
    if (vendor_name(vendor) == lower(name)) return vendor;
  }
  return std::nullopt;
}

Strings visibility_variables(Vendor vendor) {
  switch (vendor) {
    case Vendor::Nvidia: return {"CUDA_VISIBLE_DEVICES"};
    case Vendor::Amd:
      return {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"};
    case Vendor::Ascend: return {"ASCEND_RT_VISIBLE_DEVICES"};
  }
  return {};
}

const std::string& compute_mode_name(ComputeMode mode) {
  return compute_mode_names()[static_cast<size_t>(mode)];
}

ComputeMode parse_compute_mode(std::string_view name) {
  const Strings& names = compute_mode_names();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<ComputeMode>(found - names.begin());
  throw Error(cat("unknown compute mode ", quote(name)), suggest(name, names, "the modes are"));
}

std::string id_for_uuid(std::string_view uuid) {
  return replace_all(lower(uuid), "-", "_");
}

std::string uuid_for_id(std::string_view id) {
  const size_t prefix = std::min(id.find('_'), id.size());
  return upper(id.substr(0, prefix)) + replace_all(id.substr(prefix), "_", "-");
}

std::optional<int64_t> Device::cc() const {
  return vendor == Vendor::Nvidia ? parse_integer(arch) : std::nullopt;
}

const std::vector<NumericFact>& numeric_facts() {
  static const std::vector<NumericFact> facts = {
      {"memory", &Device::memory},
      {"sm_count", &Device::sm_count},
      {"clock_hz", &Device::clock_hz},
      {"memory_clock_hz", &Device::memory_clock_hz},
      {"memory_bus_bits", &Device::memory_bus_bits},
      {"shared_memory_per_block", &Device::shared_memory_per_block},
      {"bandwidth", &Device::bandwidth},
  };
  return facts;
}

const std::string& cause_name(Cause cause) {
  return cause_names()[static_cast<size_t>(cause)];
}

Cause parse_cause(std::string_view name) {
  const Strings& names = cause_names();
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? Cause::DriverError : static_cast<Cause>(found - names.begin());
}

}  // namespace gpu_sharding
