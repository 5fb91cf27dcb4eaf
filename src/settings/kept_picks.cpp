#include "settings/kept_picks.h"

#include "base/hash.h"
#include "base/stored.h"

namespace gpu_sharding {

KeptPicks::KeptPicks(const Json& list) {
  require_version(list, 1);
  for (const Json& entry : list.at("cases").array()) {
    const Strings levels = entry.at("levels").strings();
    if (levels.empty()) continue;
    const uint64_t name_hash = hash_text(names_.emplace_back(entry.at("name").string()));
    for (const std::string& level : levels) {
      if (by_level_[level].insert(name_hash).second) hash_ += scramble(hash_text(level, name_hash));
    }
  }
}

bool KeptPicks::has(const std::string& level, uint64_t name_hash) const {
  const auto found = by_level_.find(level);
  return found != by_level_.end() && found->second.count(name_hash) != 0;
}

}  // namespace gpu_sharding
