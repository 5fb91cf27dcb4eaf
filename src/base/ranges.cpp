#include "base/ranges.h"

#include <algorithm>
#include <numeric>

namespace gpu_sharding {

std::vector<uint32_t> sorted_numbers(size_t count, Comparison is_before) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::stable_sort(numbers.begin(), numbers.end(), is_before);
  return numbers;
}

}  // namespace gpu_sharding
