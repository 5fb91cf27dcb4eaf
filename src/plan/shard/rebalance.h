#pragma once

#include <array>

#include "plan/shard/assign.h"

namespace gpu_sharding {

/// For each level, one over its bound, which is the least time that its slowest shard could take.
using LevelWeights = std::array<double, kMostLevels>;

/// Moves and swaps items off whichever shard is furthest above a level's bound, for as long as that
/// helps and a fixed effort lasts. `order` lists the items in an order that does not depend on
/// their positions in `items`.
void rebalance(std::vector<uint32_t>& shards, const std::vector<ShardItem>& items,
               const std::vector<uint32_t>& order, const LevelWeights& weights,
               uint32_t shard_count);

}  // namespace gpu_sharding
