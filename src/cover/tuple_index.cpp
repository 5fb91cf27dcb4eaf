#include "cover/tuple_index.h"

namespace gpu_sharding {
namespace {

/// Finds the tuples of the paths, cell by cell. It follows the set of the nodes that paths with the
/// cells so far can reach. Every node is on a path, so a tuple occurs if that set is not empty.
class TupleFinder {
 public:
  TupleFinder(const Paths& paths, const TupleIndex& index, int64_t work)
      : paths_(paths), index_(index), work_(work), occurs_(index.size()) {
    size_t widest = 0;
    for (size_t column = 0; column <= paths.columns(); ++column)
      widest = std::max(widest, paths.nodes_before(column));
    seen_in_.resize(widest);
  }

  std::vector<bool> find() {
    reached_[0] = {0};
    if (paths_.count() > 0) extend(0, 0, 0);
    return std::move(occurs_);
  }

 private:
  using Nodes = std::vector<uint32_t>;

  void step(const Nodes& from, size_t column, uint32_t first_value, uint32_t end_value, Nodes& to) {
    if ((work_ -= static_cast<int64_t>(from.size() * (end_value - first_value))) < 0)
      throw TooTangled();
    to.clear();
    ++steps_;
    for (const uint32_t node : from) {
      for (uint32_t value = first_value; value < end_value; ++value) {
        const uint32_t next = paths_.next(column, node, value);
        if (next == Paths::kNowhere || seen_in_[next] == steps_) continue;
        seen_in_[next] = steps_;
        to.push_back(next);
      }
    }
  }

  /// `reached_[place]` are the nodes before the column.
  void extend(size_t place, size_t column, uint32_t sum) {
    Nodes& nodes = reached_[place];
    for (; column + index_.strength() - place <= paths_.columns(); ++column) {
      const uint32_t size = paths_.sizes()[column];
      for (uint32_t value = 0; value < size; ++value) {
        const uint32_t number = sum + index_.term(place, column, value);
        if (place + 1 == index_.strength()) {
          occurs_[number] = has_any(nodes, [&](uint32_t node) {
            return paths_.next(column, node, value) != Paths::kNowhere;
          });
          continue;
        }
        step(nodes, column, value, value + 1, reached_[place + 1]);
        if (!reached_[place + 1].empty()) extend(place + 1, column + 1, number);
      }
      step(nodes, column, 0, size, reached_[place + 1]);
      nodes.swap(reached_[place + 1]);
    }
  }

  const Paths& paths_;
  const TupleIndex& index_;
  int64_t work_;
  std::vector<bool> occurs_;
  std::array<Nodes, kHighestStrength + 1> reached_;
  std::vector<uint64_t> seen_in_;  ///< The last step that came to each node.
  uint64_t steps_ = 0;
};

}  // namespace

double count_tuples(const std::vector<uint32_t>& sizes, size_t strength) {
  std::array<double, kHighestStrength + 1> counts = {1};
  for (const uint32_t size : sizes) {
    for (size_t cells = strength; cells > 0; --cells) counts[cells] += counts[cells - 1] * size;
  }
  return counts[strength];
}

TupleIndex::TupleIndex(const std::vector<uint32_t>& sizes, size_t strength)
    : strength_(strength),
      columns_(sizes.size()),
      tuples_in_row_(
          static_cast<size_t>(count_tuples(std::vector<uint32_t>(columns_, 1), strength))),
      before_(strength + 1, std::vector<uint32_t>(columns_ + 1)) {
  before_[0].assign(columns_ + 1, 1);
  for (size_t place = 0; place < strength; ++place) {
    for (size_t column = 0; column < columns_; ++column)
      before_[place + 1][column + 1] = term(place, column, sizes[column]);
  }
}

Tuple TupleIndex::tuple(uint32_t number) const {
  Tuple tuple;
  for (size_t place = strength_; place-- > 0;) {
    const std::vector<uint32_t>& starts = before_[place + 1];
    const auto column = static_cast<uint32_t>(
        std::upper_bound(starts.begin(), starts.end(), number) - starts.begin() - 1);
    number -= starts[column];
    tuple.columns[place] = column;
    tuple.values[place] = number / before_[place][column];
    number %= before_[place][column];
  }
  return tuple;
}

std::vector<bool> occurring_tuples(const Paths& paths, const TupleIndex& index) {
  constexpr int64_t kMostWork = 1'000'000'000;
  return TupleFinder(paths, index, paths.count() <= kMostCases ? INT64_MAX : kMostWork).find();
}

}  // namespace gpu_sharding
