#pragma once

#include "settings/settings.h"

namespace gpu_sharding {

/// Devices of one model, which are interchangeable.
struct DeviceGroup {
  Device device;  ///< The first of them, with the least memory of any.
  Strings ids = {};
};

/// A set of a machine's groups: bit i stands for the i-th.
using GroupSet = uint64_t;

/// The devices that a plan is made for.
struct Machine {
  enum class Basis {
    Found,    ///< By the probe, or named by `DEVICE`.
    Assumed,  ///< One device of the capability that the settings name.
    /// No device, but every case counts as fitting. Configuring plans so on a machine without a
    /// GPU, to evaluate every rule and give a useful summary.
    Imagined,
  };

  Basis basis = Basis::Found;
  std::vector<Device> devices;
  std::vector<DeviceGroup> groups;
  std::vector<Problem> problems;
  std::optional<Capability> only_spelling;
  /// Whether a case that needs an unknown device fact is left out, instead of being an error.
  bool forgives_unknown_facts = false;

  /// Whether some vendor's driver is there but broken, so that its devices are missing.
  bool has_lost_a_vendor() const;

  /// `2 x NVIDIA A100-SXM4-80GB (80)`, or why there is no device.
  std::string description() const;
  /// The same, but `capability 90` for one that is assumed.
  std::string name() const;
};

/// Applies `RUNTIME_SM` and `TARGET_CC` to what was found.
Machine make_machine(Profile profile, const Settings& settings);

/// The machine to plan for while configuring, which need not be the one that runs the tests.
Machine while_configuring(Machine machine);

}  // namespace gpu_sharding
