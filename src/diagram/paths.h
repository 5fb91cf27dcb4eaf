#pragma once

#include "base/hash.h"
#include "base/limits.h"
#include "diagram/diagrams.h"

namespace gpu_sharding {

/// A diagram laid out for walking, with a column for each of some variables. A path takes a value
/// in each column, and the paths are the assignments that do not lead to `kNo`. Every node is on a
/// path. Counts are exact up to 2^53.
class Paths {
 public:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  /// `variables` are in order, and the diagram asks for no others.
  Paths(Diagrams& diagrams, Diagram diagram, const std::vector<uint32_t>& variables);

  size_t columns() const { return sizes_.size(); }
  const std::vector<uint32_t>& sizes() const { return sizes_; }
  /// Returns how many nodes there are before this column. The first column has node 0.
  size_t nodes_before(size_t column) const { return counts_[column].size(); }
  /// Returns the node before the next column, or `kNowhere`.
  uint32_t next(size_t column, uint32_t node, uint32_t value) const {
    return next_[column][size_t{node} * sizes_[column] + value];
  }

  double count() const { return counts_[0].empty() ? 0 : counts_[0][0]; }
  /// Returns a number that tells different paths apart, whichever store they came from.
  uint64_t hash() const;

  bool has(const Assignment& values) const;
  void for_each(const std::function<void(const Assignment&)>& visit) const;
  /// Returns a path, each with the same chance. There must be one.
  Assignment draw(Random& random) const;

  /// Says what a value costs in a column. An infinite cost forbids it.
  using Costs = std::function<double(size_t column, uint32_t value)>;
  std::optional<Assignment> cheapest(const Costs& cost) const;

  /// The paths that lead to one leaf.
  struct Ending {
    Diagram leaf;
    double count;
    Assignment example;
  };
  std::vector<Ending> endings() const;
  size_t count_endings() const { return leaves_.size(); }

 private:
  std::vector<uint32_t> sizes_;
  std::vector<std::vector<uint32_t>> next_;
  std::vector<std::vector<double>> counts_;  ///< The number of ways on from each node.
  std::vector<Diagram> leaves_;              ///< They are the nodes after the last column.
};

/// Returns the paths that are the assignments in `values`, which has one after the other.
Paths paths_of(const std::vector<uint32_t>& sizes, const std::vector<uint32_t>& values);

}  // namespace gpu_sharding
