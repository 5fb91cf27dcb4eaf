#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Algorithms on whole ranges. Each use of one of libstdc++'s compiles 10 to 50 functions anew, and
// a user's first configure waits for that. These compile one or two.
namespace gpu_sharding {

template <class Range, class Test>
bool has_any(const Range& range, const Test& test) {
  for (const auto& item : range) {
    if (test(item)) return true;
  }
  return false;
}

template <class Range, class Test>
bool has_only(const Range& range, const Test& test) {
  for (const auto& item : range) {
    if (!test(item)) return false;
  }
  return true;
}

template <class Range, class Item>
bool has(const Range& range, const Item& wanted) {
  for (const auto& item : range) {
    if (item == wanted) return true;
  }
  return false;
}

template <class Range, class Test>
size_t count_where(const Range& range, const Test& test) {
  size_t count = 0;
  for (const auto& item : range) {
    if (test(item)) ++count;
  }
  return count;
}

/// Removes the items that pass the test from a vector, and keeps the order of the others.
template <class Vector, class Test>
void erase_where(Vector& items, const Test& test) {
  size_t kept = 0;
  for (size_t at = 0; at < items.size(); ++at) {
    if (test(items[at])) continue;
    if (kept != at) items[kept] = std::move(items[at]);
    ++kept;
  }
  while (items.size() > kept) items.pop_back();
}

/// Refers to a function that says whether one position comes before another.
class Comparison {
 public:
  template <class Function>
  // NOLINTNEXTLINE(google-explicit-constructor): it is only ever a parameter.
  Comparison(const Function& function)
      : function_(&function), call_([](const void* own, uint32_t a, uint32_t b) -> bool {
          return (*static_cast<const Function*>(own))(a, b);
        }) {}

  bool operator()(uint32_t a, uint32_t b) const { return call_(function_, a, b); }

 private:
  const void* function_;
  bool (*call_)(const void*, uint32_t, uint32_t);
};

/// Returns the numbers from 0 to `count - 1`, sorted by `is_before`. Equal ones stay in order.
std::vector<uint32_t> sorted_numbers(size_t count, Comparison is_before);

/// Gives each position of a vector the item that `sources` names for it.
template <class Vector>
void rearrange(Vector& items, std::vector<uint32_t> sources) {
  // Each cycle of the permutation is followed once.
  for (uint32_t first = 0; first < sources.size(); ++first) {
    uint32_t at = first;
    for (; sources[at] != first; at = std::exchange(sources[at], at))
      std::swap(items[at], items[sources[at]]);
    sources[at] = at;
  }
}

/// Sorts a vector. Equal items keep their order.
template <class Vector, class IsBefore>
void sort_by(Vector& items, const IsBefore& is_before) {
  rearrange(items, sorted_numbers(items.size(), [&](uint32_t a, uint32_t b) {
              return is_before(items[a], items[b]);
            }));
}

/// Moves the items that pass the test to a vector's front. Both parts keep their order.
template <class Vector, class Test>
void put_first(Vector& items, const Test& test) {
  std::vector<uint32_t> passed;
  std::vector<uint32_t> others;
  for (uint32_t at = 0; at < items.size(); ++at) (test(items[at]) ? passed : others).push_back(at);
  passed.insert(passed.end(), others.begin(), others.end());
  rearrange(items, std::move(passed));
}

}  // namespace gpu_sharding
