#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// A set of levels, in which bit i stands for the i-th level.
using LevelSet = uint32_t;
constexpr size_t kMostLevels = 32;

constexpr LevelSet level_bit(size_t level) {
  return LevelSet{1} << level;
}

/// Returns the position of a level's name. Throws with a suggestion if the name is unknown.
size_t level_index(const Strings& levels, std::string_view name);

/// Returns the names of the levels in `set`.
Strings level_names(const Strings& levels, LevelSet set);

}  // namespace gpu_sharding
