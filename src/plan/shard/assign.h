#pragma once

#include "settings/settings.h"

namespace gpu_sharding {

struct ShardItem {
  uint64_t key = 0;  ///< Breaks ties, so that the order of the items does not.
  float cost = 1;
  LevelSet levels = 0;
};

/// The shard of each item, from 0, such that every level is balanced at once.
///
/// With equal costs, a level's shards differ by at most one item if the levels nest, and by at
/// most two for any three levels.
std::vector<uint32_t> assign_shards(const std::vector<ShardItem>& items, uint32_t shard_count);

}  // namespace gpu_sharding
