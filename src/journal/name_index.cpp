#include "journal/name_index.h"

#include <utility>

#include "base/hash.h"

namespace gpu_sharding {

size_t NameIndex::slot_for(std::string_view name) const {
  size_t slot = scramble(hash_text(name)) % slots_.size();
  while (slots_[slot] != kEmpty && name_at_(slots_[slot]) != name)
    slot = (slot + 1) % slots_.size();
  return slot;
}

std::optional<size_t> NameIndex::find(std::string_view name) const {
  const uint32_t position = slots_[slot_for(name)];
  return position == kEmpty ? std::nullopt : std::optional<size_t>(position);
}

void NameIndex::put(size_t position) {
  const uint32_t earlier =
      std::exchange(slots_[slot_for(name_at_(position))], static_cast<uint32_t>(position));
  if (earlier != kEmpty || 2 * ++size_ <= slots_.size()) return;
  for (const uint32_t kept : std::exchange(slots_, std::vector(2 * slots_.size(), kEmpty))) {
    if (kept != kEmpty) slots_[slot_for(name_at_(kept))] = kept;
  }
}

}  // namespace gpu_sharding
