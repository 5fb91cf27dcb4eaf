#pragma once

#include <utility>

#include "cover/tuple_index.h"

namespace gpu_sharding {

/// Keeps rows among the paths while their cells change. Columns that no rule ties together fall
/// into separate blocks, so a change is checked and mended within its own block.
class Mender {
 public:
  Mender(const Paths& paths, Random& random);

  /// Says whether a row that was a path still is, after a change in this column.
  bool allows(const uint32_t* row, size_t column);

  /// Gives a row that is a path the tuple's values, and changes few other cells to keep it a path,
  /// and none that is `pinned`. Returns false, and leaves the row, if that cannot be done.
  bool insert(const Tuple& tuple, size_t strength, Assignment& row, std::vector<uint8_t>& pinned);

  /// Makes the row a path without changing a `pinned` cell, and says whether that can be done.
  bool conform(Assignment& row, const std::vector<uint8_t>& pinned);

  /// Returns the number of nodes visited since the last call.
  int64_t take_work() { return std::exchange(work_, 0); }

 private:
  struct Block {
    size_t first;
    size_t end;
  };

  bool mend(Block block, Assignment& row, const std::vector<uint8_t>& pinned);
  bool walk(size_t column, uint32_t node, size_t changes);

  const Paths& paths_;
  Random& random_;
  std::vector<Block> blocks_;  ///< There is one for each column.
  int64_t work_ = 0;
  Assignment before_;

  // These belong to the walk that is under way.
  size_t end_ = 0;
  uint32_t* row_ = nullptr;
  const uint8_t* pinned_ = nullptr;
  uint64_t walks_ = 0;
  std::vector<std::vector<uint64_t>> dead_in_;  ///< The last walk that found a node a dead end.
};

}  // namespace gpu_sharding
