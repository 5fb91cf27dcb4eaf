#pragma once

#include <set>

#include "results/runs.h"

namespace gpu_sharding {

/// Which shards of which starts a later start of the run has replaced.
class ShardReruns {
 public:
  explicit ShardReruns(const Run& run);

  /// Says whether a later start has replaced this shard of `start`.
  bool is_replaced(const JournalHeader& start, uint32_t shard) const {
    return replaced_.count({&start, shard}) != 0;
  }
  /// Says whether later starts have replaced every shard of `start`.
  bool is_wholly_replaced(const JournalHeader& start) const {
    return wholly_replaced_.count(&start) != 0;
  }

  /// Returns the shards that ran again, in order.
  std::vector<uint32_t> shards() const;

 private:
  std::set<std::pair<const JournalHeader*, uint32_t>> replaced_;
  std::set<const JournalHeader*> wholly_replaced_;
};

}  // namespace gpu_sharding
