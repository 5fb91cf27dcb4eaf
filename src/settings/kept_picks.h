#pragma once

#include <map>
#include <unordered_set>

#include "base/json.h"

namespace gpu_sharding {

/// The cases that each level took in a saved `list --json`.
class KeptPicks {
 public:
  /// Throws if the document is no such list.
  explicit KeptPicks(const Json& list);

  bool has(const std::string& level, uint64_t name_hash) const;
  /// Returns the names of the cases that any level took.
  const Strings& names() const { return names_; }
  /// It depends on the picks alone, and not on their order.
  uint64_t hash() const { return hash_; }

 private:
  std::map<std::string, std::unordered_set<uint64_t>> by_level_;
  Strings names_;
  uint64_t hash_ = 0;
};

}  // namespace gpu_sharding
