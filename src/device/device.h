#pragma once

#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace gpu_sharding {

enum class Vendor { Nvidia, Amd, Ascend };

constexpr std::array<Vendor, 3> kVendors = {Vendor::Nvidia, Vendor::Amd, Vendor::Ascend};

/// Returns `nvidia`, `amd` or `ascend`.
std::string vendor_name(Vendor vendor);
std::optional<Vendor> parse_vendor(std::string_view name);

/// Returns the variables that hide the vendor's devices. The launcher sets the first.
Strings visibility_variables(Vendor vendor);

/// Rates by type, under the names that `rate_name` gives.
using Rates = std::map<std::string, double>;

/// How many processes may use a device at once: any number, one, or none.
enum class ComputeMode { Shared, Exclusive, Prohibited };

/// Returns `shared`, `exclusive` or `prohibited`.
const std::string& compute_mode_name(ComputeMode mode);
/// Throws if the word is none of those.
ComputeMode parse_compute_mode(std::string_view name);

/// One accelerator. A fact that could not be read is absent. Units are bytes and hertz.
struct Device {
  Vendor vendor = Vendor::Nvidia;
  std::string arch;  ///< `90`, `gfx942:sramecc+:xnack-` or `Ascend910B4`.
  /// What CTest allocates: its position among the vendor's visible devices, or `id_for_uuid`.
  std::string id = "0";
  std::optional<std::string> name;
  std::optional<std::string> uuid;
  std::optional<std::string>
      driver;  ///< The versions that its libraries report, as they give them.
  std::optional<int64_t> memory;
  std::optional<int64_t> sm_count;
  std::optional<int64_t> clock_hz;
  std::optional<int64_t> memory_clock_hz;
  std::optional<int64_t> memory_bus_bits;
  std::optional<int64_t> shared_memory_per_block;
  std::optional<int64_t> bandwidth;  ///< It is in bytes a second.
  Rates flops;                       ///< Dense operations a second.
  Rates sparse_flops;
  bool mig = false;
  bool integrated = false;  ///< Whether it shares the host's memory.
  ComputeMode compute_mode = ComputeMode::Shared;

  /// Returns an NVIDIA device's compute capability, such as 90, and nothing for other vendors.
  std::optional<int64_t> cc() const;
};

/// Converts a UUID to a CTest resource id, which may have only lower-case letters, digits and
/// underscores: `MIG-1a-2b` becomes `mig_1a_2b`.
std::string id_for_uuid(std::string_view uuid);
/// Undoes `id_for_uuid`.
std::string uuid_for_id(std::string_view id);

/// A numeric fact of a device, with the name that it has in expressions and in JSON.
struct NumericFact {
  const char* name;
  std::optional<int64_t> Device::*member;
};
const std::vector<NumericFact>& numeric_facts();

/// Why a vendor has no usable device, or why some facts about its devices are unknown.
enum class Cause {
  NoDriver,
  NoDevice,
  ManagementError,
  StubDriver,
  NotReady,
  VersionMismatch,
  DriverError,
  Crash,
  Hang,
  Prohibited,
};

/// Returns the fixed word that scripts see, such as `no_driver`.
const std::string& cause_name(Cause cause);
/// A word that this release does not know counts as `DriverError`.
Cause parse_cause(std::string_view name);

struct Problem {
  Vendor vendor = Vendor::Nvidia;
  Cause cause = Cause::DriverError;
  std::string message;

  /// Says whether something is broken, and not merely absent.
  bool is_fault() const {
    return cause != Cause::NoDriver && cause != Cause::NoDevice && cause != Cause::ManagementError;
  }
};

/// What the probe found on a machine.
struct Profile {
  std::vector<Device> devices;
  std::vector<Problem> problems;
  /// The UUIDs of all MIG instances, visible or not. Only the probe program's answer has them.
  Strings mig_instances = {};
  /// The UUIDs of the cards that are not in MIG mode, on a machine that has MIG instances. Only the
  /// probe program's answer has them.
  Strings whole_cards = {};
  /// What is doubtful in the user's datasheets. A saved profile does not have these.
  std::vector<Error> warnings = {};
};

}  // namespace gpu_sharding
