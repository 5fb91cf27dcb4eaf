#include "settings/sharding.h"

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {

std::vector<uint32_t> Sharding::own() const {
  if (chosen) return {*chosen};
  std::vector<uint32_t> shards;
  for (uint32_t shard = 0; shard < count; ++shard) shards.push_back(shard);
  return shards;
}

std::string Sharding::label(uint32_t shard) const {
  return cat("shard_", shard + 1, "_of_", count);
}

Sharding parse_sharding(const std::string& text) {
  if (lower(text) == "auto") return {1, std::nullopt, false, true};
  const Strings parts = split(lower(text), '/');
  const auto number = [&](size_t part) { return parse_integer(parts[part]).value_or(0); };
  const bool all = parts[0] == "all";
  if (parts.size() != 2 || number(1) < 1 || number(1) > kMostShards ||
      (!all && (number(0) < 1 || number(0) > number(1)))) {
    throw Error("not a shard",
                cat("write 3/8 for the third of eight, counted from 1, all/8 to label them all, or "
                    "auto to ask the scheduler; there can be up to ",
                    with_commas(kMostShards)));
  }
  Sharding sharding{static_cast<uint32_t>(number(1)), std::nullopt, true};
  if (!all) sharding.chosen = static_cast<uint32_t>(number(0) - 1);
  return sharding;
}

std::string shards_text(const std::vector<uint32_t>& shards, uint32_t count) {
  if (shards.size() == 1) return cat("shard ", shards[0] + 1, "/", count);
  Strings runs;
  for (size_t begin = 0, end = 1; begin < shards.size(); begin = end++) {
    while (end < shards.size() && shards[end] == shards[end - 1] + 1) ++end;
    runs.push_back(cat(shards[begin] + 1, end - begin > 1 ? cat("-", shards[end - 1] + 1) : ""));
  }
  return cat("shards ", join(runs, ","), "/", count);
}

}  // namespace gpu_sharding
