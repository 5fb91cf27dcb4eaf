#pragma once

#include "device/device.h"
#include "os/library.h"

// What the vendors' probes share. Drivers can crash or hang, so only the probe program calls them.
namespace gpu_sharding {

/// Takes the answer so far. A probe calls it before it turns to a management library, whose
/// failure must not lose the devices.
using Publish = std::function<void(const Profile&)>;

Profile probe_nvidia(const Publish& publish);
Profile probe_amd(const Publish& publish);
Profile probe_ascend();

/// Why a library did not load. `what` is such as `NVIDIA driver`.
Problem loading_problem(Vendor vendor, const os::Library& library, std::string_view what,
                        std::string_view file);

/// What a status code means.
struct KnownStatus {
  int status;
  Cause cause;
  const char* message;
};

/// The problem of a call that gave `status`, or that the library lacks. For `NoDevice`, it names
/// the visibility variables that are set.
Problem call_problem(Vendor vendor, const char* call, std::optional<int> status,
                     const std::vector<KnownStatus>& known, const std::string& otherwise);

/// `value` times `unit`, if the call succeeded and the value can be a fact.
template <class Number>
std::optional<int64_t> fact_if(std::optional<int> status, const Number& value, int64_t unit = 1) {
  if (status != 0 || value <= 0) return std::nullopt;
  return static_cast<int64_t>(value) * unit;
}

/// The text that `read(buffer, size)` gives with status 0, unless it is blank.
std::optional<std::string> text_from(const std::function<std::optional<int>(char*, int)>& read);

}  // namespace gpu_sharding
