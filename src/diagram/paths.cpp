#include "diagram/paths.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace gpu_sharding {

Paths::Paths(Diagrams& diagrams, Diagram diagram, const std::vector<uint32_t>& variables) {
  if (diagram != Diagrams::kNo) leaves_ = {diagram};
  for (const uint32_t variable : variables) {
    const uint32_t size = sizes_.emplace_back(diagrams.size_of(variable));
    diagrams.spend(leaves_.size() * size);
    counts_.emplace_back(leaves_.size());
    std::vector<uint32_t>& next = next_.emplace_back();
    std::unordered_map<Diagram, uint32_t> numbers = {{Diagrams::kNo, kNowhere}};
    std::vector<Diagram> reached;
    for (const Diagram node : leaves_) {
      for (uint32_t value = 0; value < size; ++value) {
        const Diagram child = diagrams.child(node, variable, value);
        const auto [entry, is_new] = numbers.try_emplace(child, reached.size());
        if (is_new) reached.push_back(child);
        next.push_back(entry->second);
      }
    }
    leaves_ = std::move(reached);
  }
  counts_.emplace_back(leaves_.size(), 1);
  for (size_t column = columns(); column-- > 0;) {
    for (size_t edge = 0; edge < next_[column].size(); ++edge) {
      if (next_[column][edge] == kNowhere) continue;
      double& count = counts_[column][edge / sizes_[column]];
      count = std::min(count + counts_[column + 1][next_[column][edge]], kLargestCount);
    }
  }
}

uint64_t Paths::hash() const {
  uint64_t hash = 0;
  for (size_t column = 0; column < columns(); ++column) {
    hash = scramble(hash ^ uint64_t{sizes_[column]} << 32U);
    for (const uint32_t node : next_[column]) hash = scramble(hash ^ node);
  }
  return hash;
}

bool Paths::has(const Assignment& values) const {
  uint32_t node = count() > 0 ? 0 : kNowhere;
  for (size_t column = 0; column < columns() && node != kNowhere; ++column)
    node = next(column, node, values[column]);
  return node != kNowhere;
}

void Paths::for_each(const std::function<void(const Assignment&)>& visit) const {
  Assignment path(columns());
  std::function<void(size_t, uint32_t)> walk = [&](size_t column, uint32_t node) {
    if (column == columns()) return visit(path);
    for (path[column] = 0; path[column] < sizes_[column]; ++path[column]) {
      const uint32_t following = next(column, node, path[column]);
      if (following != kNowhere) walk(column + 1, following);
    }
  };
  if (count() > 0) walk(0, 0);
}

Assignment Paths::draw(Random& random) const {
  Assignment path(columns());
  uint32_t node = 0;
  for (size_t column = 0; column < columns(); ++column) {
    const auto ways = [&](uint32_t value) {
      const uint32_t following = next(column, node, value);
      return following == kNowhere ? 0 : counts_[column + 1][following];
    };
    double left = 0;
    for (uint32_t value = 0; value < sizes_[column]; ++value) left += ways(value);
    left *= std::ldexp(static_cast<double>(random.next() >> 11U), -53);
    for (uint32_t value = 0; value < sizes_[column] && left >= 0; ++value) {
      if (ways(value) > 0) path[column] = value;
      left -= ways(value);
    }
    node = next(column, node, path[column]);
  }
  return path;
}

std::optional<Assignment> Paths::cheapest(const Costs& cost) const {
  std::vector<double> onward(leaves_.size());
  std::vector<std::vector<uint32_t>> best(columns());
  for (size_t column = columns(); column-- > 0;) {
    std::vector<double> here(nodes_before(column), HUGE_VAL);
    best[column].resize(here.size());
    for (uint32_t value = 0; value < sizes_[column]; ++value) {
      const double own = cost(column, value);
      for (uint32_t node = 0; node < here.size(); ++node) {
        const uint32_t following = next(column, node, value);
        if (following == kNowhere || own + onward[following] >= here[node]) continue;
        here[node] = own + onward[following];
        best[column][node] = value;
      }
    }
    onward = std::move(here);
  }
  if (onward.empty() || std::isinf(onward[0])) return std::nullopt;
  Assignment path;
  for (uint32_t node = 0; path.size() < columns();) {
    path.push_back(best[path.size()][node]);
    node = next(path.size() - 1, node, path.back());
  }
  return path;
}

std::vector<Paths::Ending> Paths::endings() const {
  std::vector<double> ways(nodes_before(0), 1);
  std::vector<std::vector<size_t>> arrivals(columns());  // An edge that leads to each node.
  for (size_t column = 0; column < columns(); ++column) {
    std::vector<double> following(nodes_before(column + 1));
    arrivals[column].resize(following.size());
    for (size_t edge = next_[column].size(); edge-- > 0;) {
      const uint32_t node = next_[column][edge];
      if (node == kNowhere) continue;
      following[node] = std::min(following[node] + ways[edge / sizes_[column]], kLargestCount);
      arrivals[column][node] = edge;
    }
    ways = std::move(following);
  }
  std::vector<Ending> endings;
  for (size_t last = 0; last < leaves_.size(); ++last) {
    Assignment example(columns());
    for (size_t column = columns(), node = last; column-- > 0;) {
      example[column] = static_cast<uint32_t>(arrivals[column][node] % sizes_[column]);
      node = arrivals[column][node] / sizes_[column];
    }
    endings.push_back({leaves_[last], ways[last], std::move(example)});
  }
  return endings;
}

Paths paths_of(const std::vector<uint32_t>& sizes, const std::vector<uint32_t>& values) {
  Diagrams diagrams(sizes, INT64_MAX);
  std::vector<uint32_t> variables(sizes.size());
  std::iota(variables.begin(), variables.end(), 0);
  return {diagrams, diagrams.set_of(values), variables};
}

}  // namespace gpu_sharding
