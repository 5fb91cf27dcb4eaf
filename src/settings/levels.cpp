#include "settings/levels.h"

#include "base/error.h"
#include "base/suggest.h"

namespace gpu_sharding {

size_t level_index(const Strings& levels, std::string_view name) {
  const auto found = std::find(levels.begin(), levels.end(), name);
  if (found != levels.end()) return static_cast<size_t>(found - levels.begin());
  throw Error(cat("unknown level ", quote(name)), suggest(name, levels, "the levels are"));
}

Strings level_names(const Strings& levels, LevelSet set) {
  Strings names;
  for (size_t level = 0; level < levels.size(); ++level) {
    if ((set & level_bit(level)) != 0) names.push_back(levels[level]);
  }
  return names;
}

}  // namespace gpu_sharding
