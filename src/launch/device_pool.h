#pragma once

#include "job/device_policy.h"
#include "journal/record.h"
#include "launch/leases.h"

namespace gpu_sharding {

/// The devices on which one test may run. It has those that CTest gave it, unless they are retired,
/// to be avoided, or in use by another launcher while others are free.
class DevicePool {
 public:
  /// Without a policy, as when the test is run by hand, the test has what it was given and nothing
  /// is checked. `tell` takes lines for the test's output.
  DevicePool(const Job& test, Sink tell);

  /// Gives up the devices that it holds, and waits for its turn on good ones. Returns false if too
  /// few are left.
  bool acquire();

  /// Returns what shows the held devices to a case. A host test has nothing.
  const std::optional<Visibility>& visibility() const { return visibility_; }

  /// Has `acquire` choose other devices than the held ones, as long as there are enough.
  void avoid_held();

  bool can_check() const { return leases_ && policy_.checker != DevicePolicy::Checker::None; }

  /// Checks the held devices, and retires the bad ones for every launcher of this start. Returns
  /// those, with any that another launcher has retired meanwhile.
  std::vector<Retirement> check_held();

  /// Says why `acquire` has failed.
  std::string why_none_is_left() const;

 private:
  using Member = DevicePolicy::Member;

  std::string key_of(const Member& member) const;
  std::string name_of(const Member& member) const;
  std::map<std::string, std::string> retired() const;
  std::vector<const Member*> candidates() const;

  const Job& test_;
  Sink tell_;
  std::optional<Visibility> visibility_;
  DevicePolicy policy_;
  std::vector<Member> members_;  ///< These devices suit the test. Its own come first.
  std::optional<Leases> leases_;
  std::vector<const Member*> held_;
  std::vector<const Member*> avoided_;  ///< The latest is last.
  bool has_told_of_no_check_ = false;
};

}  // namespace gpu_sharding
