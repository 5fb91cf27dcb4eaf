#pragma once

#include "base/text.h"

namespace gpu_sharding {

constexpr int64_t kMostShards = 10'000;

/// The value of `SHARD`: into how many shards a run is split, and which of them run here.
struct Sharding {
  uint32_t count = 1;
  std::optional<uint32_t> chosen;  ///< Counted from 0. Without it, every shard runs.
  bool labelled = false;           ///< Whether each test gets its shard's label.
  bool awaits_scheduler = false;  ///< The value is `auto`, which means nothing until tests are run.

  /// Returns the shards that run here.
  std::vector<uint32_t> own() const;

  /// Returns `shard_3_of_8` for shard 2.
  std::string label(uint32_t shard) const;
};

/// Reads `3/8`, `all/8` or `auto`, and throws for anything else.
Sharding parse_sharding(const std::string& text);

/// Returns `shard 3/8`, or `shards 1-3,5/8`, for shards that are sorted and counted from 0.
std::string shards_text(const std::vector<uint32_t>& shards, uint32_t count);

}  // namespace gpu_sharding
