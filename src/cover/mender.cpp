#include "cover/mender.h"

namespace gpu_sharding {

constexpr size_t kAnyChanges = SIZE_MAX;

Mender::Mender(const Paths& paths, Random& random) : paths_(paths), random_(random) {
  for (size_t column = 1; column <= paths.columns(); ++column) {
    dead_in_.emplace_back(paths.nodes_before(column - 1));
    // All paths pass through a column's only node, so they forget what came before it.
    if (paths.nodes_before(column) == 1) blocks_.resize(column, {blocks_.size(), column});
  }
}

bool Mender::allows(const uint32_t* row, size_t column) {
  const Block block = blocks_[column];
  uint32_t node = 0;
  for (size_t at = block.first; at < block.end && node != Paths::kNowhere; ++at, ++work_)
    node = paths_.next(at, node, row[at]);
  return node != Paths::kNowhere;
}

/// Looks depth first for a way to the block's end with at most so many changes, and makes them.
bool Mender::walk(size_t column, uint32_t node, size_t changes) {
  if (node == Paths::kNowhere) return false;
  if (column == end_) return true;
  if (dead_in_[column][node] == walks_) return false;
  work_ += 2;
  const uint32_t own = row_[column];
  if (walk(column + 1, paths_.next(column, node, own), changes)) return true;
  const uint32_t size = changes == 0 || pinned_[column] != 0 ? 0 : paths_.sizes()[column];
  auto value = static_cast<uint32_t>(size == 0 ? 0 : random_.below(size));
  for (uint32_t tried = 0; tried < size; ++tried, ++work_) {
    value = value + 1 == size ? 0 : value + 1;
    const size_t left = changes == kAnyChanges ? changes : changes - 1;
    if (value == own || !walk(column + 1, paths_.next(column, node, value), left)) continue;
    row_[column] = value;
    return true;
  }
  if (changes != 1) dead_in_[column][node] = walks_;
  return false;
}

bool Mender::mend(Block block, Assignment& row, const std::vector<uint8_t>& pinned) {
  if (allows(row.data(), block.first)) return true;
  end_ = block.end;
  row_ = row.data();
  pinned_ = pinned.data();
  ++walks_;
  if (walk(block.first, 0, 1)) return true;
  ++walks_;
  return walk(block.first, 0, kAnyChanges);
}

bool Mender::insert(const Tuple& tuple, size_t strength, Assignment& row,
                    std::vector<uint8_t>& pinned) {
  before_ = row;
  for (size_t place = 0; place < strength; ++place) {
    row[tuple.columns[place]] = tuple.values[place];
    ++pinned[tuple.columns[place]];
  }
  bool is_mended = true;
  for (size_t place = 0; place < strength && is_mended; ++place)
    is_mended = mend(blocks_[tuple.columns[place]], row, pinned);
  for (size_t place = 0; place < strength; ++place) --pinned[tuple.columns[place]];
  if (!is_mended) row = before_;
  return is_mended;
}

bool Mender::conform(Assignment& row, const std::vector<uint8_t>& pinned) {
  for (size_t column = 0; column < row.size(); column = blocks_[column].end) {
    if (!mend(blocks_[column], row, pinned)) return false;
  }
  return true;
}

}  // namespace gpu_sharding
