#pragma once

#include "settings/settings.h"

namespace gpu_sharding {

/// A case, as sharding sees it.
struct ShardItem {
  uint64_t key = 0;  ///< It breaks ties, so that the order of the items decides nothing.
  float cost = 1;
  LevelSet levels = 0;
};

/// Returns the shard of each item, counted from 0, such that every level is balanced at once.
///
/// With equal costs, a level's shards differ by at most one item if the levels nest, and by at most
/// two for any three levels.
std::vector<uint32_t> assign_shards(const std::vector<ShardItem>& items, uint32_t shard_count);

}  // namespace gpu_sharding
