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

/// The items' positions, by falling priority.
std::vector<uint32_t> order_by(const std::vector<ShardItem>& items,
                               const std::vector<double>& priority) {
  std::vector<uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::tie(priority[b], items[a].key, a) < std::tie(priority[a], items[b].key, b);
  });
  return order;
}

/// Deals the items out in turn, so that any run of neighbours is spread to within one. They are in
/// the Gray-code order of their level sets, largest level first, which makes each level one run if
/// the levels nest and at most two runs if there are three.
std::vector<uint32_t> deal_in_turn(const std::vector<ShardItem>& items, uint32_t shard_count) {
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

LevelWeights level_weights(const std::vector<ShardItem>& items, uint32_t shard_count) {
  // Whole numbers add up to the same sum in any order, and floats do not.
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

/// Takes the items that weigh most in some level first, and puts each where it adds least to a
/// penalty that rises steeply with a shard's load in each level.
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
        // after^4 - before^4, in a form that does not cancel.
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
  const bool equal = std::all_of(items.begin(), items.end(),
                                 [&](const ShardItem& item) { return item.cost == items[0].cost; });
  return equal ? deal_in_turn(items, shard_count) : balance_by_cost(items, shard_count);
}

}  // namespace gpu_sharding
