#pragma once

#include "settings/settings.h"

namespace gpu_sharding {

/// Devices of one model, which are interchangeable.
struct DeviceGroup {
  Device device;  ///< The first of them, with the least memory and the strictest mode of any.
  Strings ids = {};
  /// They are integrated, beside a discrete GPU, so they get only the cases that ask for them.
  bool is_on_request = false;
};

/// A set of a machine's groups: bit i stands for the i-th.
using GroupSet = uint64_t;

/// The devices that a plan is made for.
struct Machine {
  enum class Basis {
    Found,    ///< The probe found the devices, or `DEVICE` names them.
    Assumed,  ///< It has one device, of the capability that the settings name.
    /// It has no device, but every case counts as fitting. Configuring uses this on a machine
    /// without a GPU, to evaluate every rule and give a useful summary.
    AnyDevice,
  };

  Basis basis = Basis::Found;
  std::vector<Device> devices;  ///< The discrete ones come first, and none is prohibited.
  std::vector<DeviceGroup> groups;
  std::vector<Problem> problems;
  std::vector<Error> warnings;               ///< What is doubtful in the datasheets or the rates.
  std::optional<Capability> exact_spelling;  ///< The value of `RUNTIME_SM`; see `Arch::matches`.
  /// Whether a case that needs an unknown device fact is left out, instead of being an error.
  bool forgives_unknown_facts = false;
  /// Whether NVIDIA devices of several models were found, including any that `devices` leaves out.
  bool has_several_cuda_models = false;

  /// Returns how many devices take cases without being asked for.
  size_t device_count() const;

  /// Says whether some vendor's driver is there but broken, so that its devices are missing.
  bool has_lost_a_vendor() const;

  /// Returns text such as `2 x NVIDIA A100-SXM4-80GB (80)`, or why there is no device.
  std::string description() const;
  /// Does the same, but returns text such as `capability 90` for an assumed machine.
  std::string name() const;
  /// Returns the name of each model of device once, in order.
  Strings kinds() const;
};

/// Applies `RUNTIME_SM` and `TARGET_CC` to what was found, and leaves out prohibited devices.
Machine make_machine(Profile profile, const Settings& settings);

/// Returns the machine to plan for while configuring, which need not be the one that runs the
/// tests.
Machine while_configuring(Machine machine);

}  // namespace gpu_sharding
