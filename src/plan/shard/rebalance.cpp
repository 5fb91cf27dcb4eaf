#include "plan/shard/rebalance.h"

namespace gpu_sharding {
namespace {

/// Returns `load` to the power of 128, by seven squarings. A sum of such powers is a smooth
/// stand-in for the maximum: only the shards near the slowest count.
double load_penalty(double load) {
  for (int squarings = 0; squarings < 7; ++squarings) load *= load;
  return load;
}

/// A local search (hill climbing) over moves and swaps. It takes the shard with the highest load in
/// any level, and gives each of its items the move or swap that lowers the sum of `load_penalty`
/// most. A shard that nothing helps is passed over until another shard has changed.
///
/// The search ends when no shard is more than 0.2% above a bound (`kGoodEnough`), when all that are
/// above it are stuck, or when `effort_` is spent. The effort counts the moves and swaps that are
/// weighed, and not time, so that every machine gets the same shards. Changing any of these numbers
/// can change users' shards.
class Rebalancer {
 public:
  Rebalancer(std::vector<uint32_t>& shards, const std::vector<ShardItem>& items,
             const std::vector<uint32_t>& order, const LevelWeights& weights, uint32_t shard_count)
      : shards_(shards), items_(items), order_(order), weights_(weights), loads_(shard_count) {
    for (const uint32_t item : order) shift(item, shards[item], 1);
  }

  void run() {
    constexpr double kGoodEnough = 1.002;
    std::vector<bool> stuck(loads_.size());
    while (effort_ > 0) {
      std::pair<double, uint32_t> worst = {kGoodEnough, 0};
      for (uint32_t shard = 0; shard < loads_.size(); ++shard) {
        if (!stuck[shard])
          worst = std::max(worst,
                           {*std::max_element(loads_[shard].begin(), loads_[shard].end()), shard});
      }
      if (worst.first <= kGoodEnough) return;
      if (relieve(worst.second)) {
        stuck.assign(stuck.size(), false);
      } else {
        stuck[worst.second] = true;
      }
    }
  }

 private:
  double load_of(std::optional<uint32_t> item, size_t level) const {
    return item && (items_[*item].levels & level_bit(level)) != 0
               ? items_[*item].cost * weights_[level]
               : 0;
  }

  void shift(uint32_t item, uint32_t shard, double sign) {
    for (size_t level = 0; level < kMostLevels && items_[item].levels >> level != 0; ++level)
      loads_[shard][level] += sign * load_of(item, level);
  }

  void move(uint32_t item, uint32_t to) {
    shift(item, shards_[item], -1);
    shift(item, to, 1);
    shards_[item] = to;
  }

  /// Returns how much the penalty falls if `item` goes to the shard `to`, and `other`, if there is
  /// one, comes back from there. Returns 0 if it does not fall.
  double gain(uint32_t item, uint32_t to, std::optional<uint32_t> other) {
    const LevelSet levels = items_[item].levels | (other ? items_[*other].levels : 0);
    double before = 0;
    double after = 0;
    for (size_t level = 0; level < kMostLevels && levels >> level != 0; ++level) {
      const double moved = load_of(item, level) - load_of(other, level);
      if (moved == 0) continue;
      const double here = loads_[shards_[item]][level];
      const double there = loads_[to][level];
      before += load_penalty(here) + load_penalty(there);
      after += load_penalty(here - moved) + load_penalty(there + moved);
    }
    --effort_;
    // A rounding error that passed for a gain would swap two items back and forth.
    return after < before * (1 - 1e-9) ? before - after : 0;
  }

  /// Gives each of the shard's items in turn its best move or swap, and says whether any was made.
  /// A gain must exceed 0.001, where a load that is exactly at its bound has a penalty of 1.
  bool relieve(uint32_t shard) {
    bool gained = false;
    for (size_t at = 0; at < order_.size() && effort_ > 0; ++at) {
      const uint32_t item = order_[at];
      if (shards_[item] != shard) continue;
      std::tuple<double, uint32_t, std::optional<uint32_t>> best = {1e-3, shard, std::nullopt};
      const auto consider = [&](uint32_t to, std::optional<uint32_t> other) {
        const double won = to == shard ? 0 : gain(item, to, other);
        if (won > std::get<0>(best)) best = {won, to, other};
      };
      for (uint32_t to = 0; to < loads_.size(); ++to) consider(to, std::nullopt);
      for (const uint32_t other : order_) consider(shards_[other], other);
      const auto [won, to, other] = best;
      if (to == shard) continue;
      move(item, to);
      if (other) move(*other, shard);
      gained = true;
    }
    return gained;
  }

  std::vector<uint32_t>& shards_;
  const std::vector<ShardItem>& items_;
  const std::vector<uint32_t>& order_;
  const LevelWeights& weights_;
  /// The load of each shard in each level, as a share of the level's bound.
  std::vector<LevelWeights> loads_;
  int64_t effort_ = 5'000'000;
};

}  // namespace

void rebalance(std::vector<uint32_t>& shards, const std::vector<ShardItem>& items,
               const std::vector<uint32_t>& order, const LevelWeights& weights,
               uint32_t shard_count) {
  Rebalancer(shards, items, order, weights, shard_count).run();
}

}  // namespace gpu_sharding
