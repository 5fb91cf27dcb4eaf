#include "journal/name_index.h"

#include <utility>

#include "base/hash.h"

namespace gpu_sharding {
namespace {

uint32_t hash_of_name(std::string_view name) {
  return static_cast<uint32_t>(scramble(hash_text(name)));
}

}  // namespace

size_t NameIndex::slot_for(uint32_t hash, std::optional<std::string_view> name) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = hash & mask;
  while (slots_[slot].position != kEmpty &&
         (slots_[slot].hash != hash || !name || name_at_(slots_[slot].position) != name))
    slot = (slot + 1) & mask;
  return slot;
}

std::optional<size_t> NameIndex::find(std::string_view name) const {
  const uint32_t position = slots_[slot_for(hash_of_name(name), name)].position;
  return position == kEmpty ? std::nullopt : std::optional<size_t>(position);
}

void NameIndex::put(size_t position) {
  const std::string_view name = name_at_(position);
  const Slot own{hash_of_name(name), static_cast<uint32_t>(position)};
  const Slot earlier = std::exchange(slots_[slot_for(own.hash, name)], own);
  if (earlier.position != kEmpty || 4 * ++size_ <= 3 * slots_.size()) return;
  for (const Slot kept : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (kept.position != kEmpty) slots_[slot_for(kept.hash, std::nullopt)] = kept;
  }
}

}  // namespace gpu_sharding
