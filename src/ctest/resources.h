#pragma once

#include "ctest/test.h"
#include "plan/demand.h"
#include "plan/plan.h"

// CTest allocates the devices. Each has 100 slots, and each kind of device is a resource type of
// its own, so that a case lands only on the kind that it was planned for.
namespace gpu_sharding {

constexpr int kSlots = 100;

/// Returns the resource type of a group of devices. The first is `gpus`, as in rapids-cmake, so
/// that specs written for that work here.
std::string resource_type(size_t group);

/// Writes the resource spec below `folder`, and returns the commands that make CTest use it unless
/// the user has named one.
std::string resource_spec_script(const Machine& machine, const std::string& folder);

/// Has CTest keep cases from overfilling the devices: by resource groups if it `allocates_gpus`,
/// and else by giving each case its devices in advance, with a `RESOURCE_LOCK` for each quarter
/// that it takes.
class DeviceRequester {
 public:
  DeviceRequester(const Plan& plan, bool allocates_gpus)
      : plan_(plan), allocates_gpus_(allocates_gpus) {}

  /// Gives the case's job and test what they need for devices of this group. A test with GPUs of
  /// its own is only marked as such.
  void request(const Case& current, size_t group, double cost, Job& job, Test& test);

 private:
  void lock(size_t group, int slots, double cost, DeviceRequest& request, Test& test);

  const Plan& plan_;
  bool allocates_gpus_;
  std::map<std::string, double> loads_;  ///< The seconds for which each lock is taken so far.
};

}  // namespace gpu_sharding
