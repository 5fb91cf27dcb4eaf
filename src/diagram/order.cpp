#include "diagram/order.h"

#include <algorithm>
#include <cmath>

namespace gpu_sharding {
namespace {

using Neighbours = std::vector<std::vector<uint32_t>>;

/// Variables in order, and a guess at the size of their diagram.
struct Chain {
  std::vector<uint32_t> variables;
  double size = 0;
};

// A diagram must remember each variable that it has asked for until it has asked for all its
// neighbours, so its width is exponential in the number of such open variables. This takes next the
// neighbour that leaves the fewest open, and then the one with the fewest neighbours still to come.
Chain chain_from(uint32_t start, const Neighbours& neighbours) {
  std::vector<size_t> to_come;
  for (const std::vector<uint32_t>& own : neighbours) to_come.push_back(own.size());
  std::vector<bool> is_placed(neighbours.size());
  std::vector<int> closes(neighbours.size());  // How many open variables wait only for this one.
  const auto rank = [&](uint32_t variable) {
    return std::pair((to_come[variable] > 0 ? 1 : 0) - closes[variable], to_come[variable]);
  };
  const auto note_if_waiting_for_one = [&](uint32_t variable) {
    if (!is_placed[variable] || to_come[variable] != 1) return;
    for (const uint32_t other : neighbours[variable]) closes[other] += is_placed[other] ? 0 : 1;
  };
  Chain chain;
  int open = 0;
  for (std::vector<uint32_t> candidates = {start}; !candidates.empty();) {
    const auto best = std::min_element(candidates.begin(), candidates.end(),
                                       [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
    const uint32_t variable = chain.variables.emplace_back(*best);
    candidates.erase(best);
    open += rank(variable).first;
    chain.size += std::ldexp(1, std::min(open, 500));
    is_placed[variable] = true;
    note_if_waiting_for_one(variable);
    for (const uint32_t other : neighbours[variable]) {
      if (to_come[other]-- == neighbours[other].size() && !is_placed[other])
        candidates.push_back(other);
      note_if_waiting_for_one(other);
    }
  }
  return chain;
}

}  // namespace

std::vector<uint32_t> order_variables(size_t count,
                                      const std::vector<std::vector<uint32_t>>& scopes) {
  constexpr size_t kStartsTried = 32;
  constexpr size_t kWidestScope = 16;
  Neighbours neighbours(count);
  for (const std::vector<uint32_t>& scope : scopes) {
    // A wider rule, such as a sum, is small in any order or in none. It would hide the others.
    if (scope.size() > kWidestScope) continue;
    for (const uint32_t variable : scope) {
      std::vector<uint32_t>& own = neighbours[variable];
      for (const uint32_t other : scope) {
        if (other != variable && std::find(own.begin(), own.end(), other) == own.end())
          own.push_back(other);
      }
    }
  }
  for (std::vector<uint32_t>& own : neighbours) std::sort(own.begin(), own.end());
  std::vector<uint32_t> order;
  for (uint32_t variable = 0; variable < count; ++variable) {
    if (std::find(order.begin(), order.end(), variable) != order.end()) continue;
    const Chain first = chain_from(variable, neighbours);
    const size_t length = first.variables.size();
    Chain best = first;
    for (size_t at = 1; at < length; at += 1 + length / kStartsTried) {
      Chain other = chain_from(first.variables[at], neighbours);
      if (other.size < best.size) best = std::move(other);
    }
    order.insert(order.end(), best.variables.begin(), best.variables.end());
  }
  return order;
}

}  // namespace gpu_sharding
