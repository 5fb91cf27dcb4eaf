#pragma once

#include <map>
#include <set>

#include "plan/plan.h"

namespace gpu_sharding {

/// What a case takes up while it runs.
struct Booking {
  double seconds = 0;
  size_t group = 0;       ///< It is one of the machine's groups of devices.
  size_t gpus = 0;        ///< A host case has none, but keeps CTest from starting a case on one.
  double share = 1;       ///< It takes this share of each device.
  bool is_alone = false;  ///< Nothing else may run meanwhile.
  Strings locks = {};
};

/// An estimate of how long each device of each shard is busy. It models CTest as a list scheduler
/// that may run enough tests at once: a case goes to the devices that are free first.
class Timetable {
 public:
  Timetable(const Machine& machine, uint32_t shard_count);

  /// Books the cases, one after the other, into the least busy shard in which they end within
  /// `limit` seconds. Returns that shard, if there is one.
  std::optional<uint32_t> book(const std::vector<Booking>& cases, double limit);

 private:
  struct Shard {
    std::vector<double> devices;  ///< When each is free. A machine without any has one here.
    std::map<std::string, double> locks = {};
    double total = 0;
  };

  /// Adds the case, and returns when it ends.
  double add(Shard& shard, const Booking& booking) const;

  std::vector<size_t> group_starts_;  ///< Where each group's devices begin, and then their end.
  std::vector<Shard> shards_;
  std::set<std::pair<double, uint32_t>> by_total_;
  Shard trial_;  ///< This only saves allocations.
};

}  // namespace gpu_sharding
