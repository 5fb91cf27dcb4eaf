#include "plan/shard/assign.h"

#include <array>
#include <numeric>
#include <tuple>

#include "plan/shard/rebalance.h"

namespace gpu_sharding {
namespace {

template <class Visit>
void for_each_level(LevelSet levels, const Visit& visit) {
  for (size_t level = 0; levels != 0; ++level, levels >>= 1U) {
    if ((levels & 1U) != 0) visit(level);
  }
}

/// Returns the items' positions, by falling priority and then by key.
std::vector<uint32_t> order_by(const std::vector<ShardItem>& items,
                               const std::vector<double>& priority) {
  std::vector<uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::tie(priority[b], items[a].key, a) < std::tie(priority[a], items[b].key, b);
  });
  return order;
}

/// Assigns items of equal cost round-robin, which spreads any run of neighbours over the shards to
/// within one item. The items are sorted by the position of their level set in the Gray code, with
/// the largest level as the highest bit. In that order each level is one run if the levels nest,
/// and at most two runs if there are three levels.
std::vector<uint32_t> assign_round_robin(const std::vector<ShardItem>& items,
                                         uint32_t shard_count) {
  std::array<size_t, kMostLevels> sizes{};
  for (const ShardItem& item : items) for_each_level(item.levels, [&](size_t l) { ++sizes[l]; });
  std::vector<size_t> by_size;
  for (size_t level = 0; level < kMostLevels; ++level) {
    if (sizes[level] > 0) by_size.push_back(level);
  }
  std::stable_sort(by_size.begin(), by_size.end(),
                   [&](size_t a, size_t b) { return sizes[a] > sizes[b]; });
  std::vector<double> gray_position;
  for (const ShardItem& item : items) {
    uint32_t position = 0;
    for (const size_t level : by_size) {
      position = position << 1U | ((position ^ (item.levels >> level)) & 1U);
    }
    gray_position.push_back(position);
  }
  std::vector<uint32_t> shards(items.size());
  uint32_t turn = 0;
  for (const uint32_t item : order_by(items, gray_position)) shards[item] = turn++ % shard_count;
  return shards;
}

/// Returns one over each level's bound. The bound is the least time that the level's slowest shard
/// could take: the larger of its longest item and an even share of its total. Times this weight, a
/// perfect load is 1 in every level, so small and large levels count alike.
LevelWeights level_weights(const std::vector<ShardItem>& items, uint32_t shard_count) {
  // The costs are summed in fixed point, in steps of 2^-30 of the longest. Integers add up to the
  // same sum in any order, and floats do not.
  constexpr double kSteps = 1U << 30U;
  std::array<double, kMostLevels> longest{};
  std::array<uint64_t, kMostLevels> steps{};
  for (const ShardItem& item : items) {
    for_each_level(item.levels,
                   [&](size_t l) { longest[l] = std::max<double>(longest[l], item.cost); });
  }
  for (const ShardItem& item : items) {
    for_each_level(item.levels, [&](size_t l) {
      steps[l] += static_cast<uint64_t>(item.cost / longest[l] * kSteps);
    });
  }
  std::array<double, kMostLevels> weights{};
  for (size_t l = 0; l < kMostLevels; ++l) {
    const double share = static_cast<double>(steps[l]) / kSteps / shard_count;
    if (longest[l] > 0) weights[l] = 1 / (longest[l] * std::max(share, 1.0));
  }
  return weights;
}

/// Assigns items by the greedy rule "longest processing time first", extended to balance several
/// levels at once. Items are taken in order of their largest weighted cost in any level. Each goes
/// to the shard where it adds least to the sum of the fourth powers of the levels' loads. That
/// power makes a shard's fullest level count most, while the others still have a say. `rebalance`
/// then improves the result.
std::vector<uint32_t> balance_by_cost(const std::vector<ShardItem>& items, uint32_t shard_count) {
  const auto weights = level_weights(items, shard_count);
  std::vector<double> heaviest(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    for_each_level(items[i].levels, [&](size_t l) {
      heaviest[i] = std::max(heaviest[i], items[i].cost * weights[l]);
    });
  }
  std::vector<std::vector<double>> loads(kMostLevels, std::vector<double>(shard_count));
  std::vector<double> penalty(shard_count);
  std::vector<uint32_t> shards(items.size());
  const std::vector<uint32_t> order = order_by(items, heaviest);
  for (const uint32_t i : order) {
    std::fill(penalty.begin(), penalty.end(), 0);
    for_each_level(items[i].levels, [&](size_t level) {
      const double added = items[i].cost * weights[level];
      for (uint32_t shard = 0; shard < shard_count; ++shard) {
        const double before = loads[level][shard];
        const double after = before + added;
        // This is after^4 - before^4, factored so that the subtraction loses no precision.
        penalty[shard] += added * (after + before) * (after * after + before * before);
      }
    });
    shards[i] =
        static_cast<uint32_t>(std::min_element(penalty.begin(), penalty.end()) - penalty.begin());
    for_each_level(items[i].levels, [&](size_t level) {
      loads[level][shards[i]] += items[i].cost * weights[level];
    });
  }
  rebalance(shards, items, order, weights, shard_count);
  return shards;
}

}  // namespace

std::vector<uint32_t> assign_shards(const std::vector<ShardItem>& items, uint32_t shard_count) {
  const bool equal =
      has_only(items, [&](const ShardItem& item) { return item.cost == items[0].cost; });
  return equal ? assign_round_robin(items, shard_count) : balance_by_cost(items, shard_count);
}

}  // namespace gpu_sharding
