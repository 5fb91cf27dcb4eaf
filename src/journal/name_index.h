#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace gpu_sharding {

/// Finds a case's position by its name. It keeps no names, and so takes about 16 bytes for a case,
/// where a map would take a hundred. It is a hash table with linear probing.
class NameIndex {
 public:
  /// `name_at` gives the name at any position that has been added.
  explicit NameIndex(std::function<std::string_view(size_t)> name_at)
      : name_at_(std::move(name_at)) {}

  std::optional<size_t> find(std::string_view name) const;

  /// Makes this the position of its name, in place of any earlier one.
  void put(size_t position);

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  /// The hash spares most looks at a name, each of which would miss the processor's cache.
  struct Slot {
    uint32_t hash = 0;
    uint32_t position = kEmpty;
  };

  /// Returns the name's slot, or the empty one that it would get.
  size_t slot_for(uint32_t hash, std::optional<std::string_view> name) const;

  std::function<std::string_view(size_t)> name_at_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t size_ = 0;
};

}  // namespace gpu_sharding
