// Stands for a GPU library and its test: it sums n numbers as a kernel would, but on the host.
// One fault is planted in it, which docs/tutorial.md finds.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

/// Each of `block` threads adds `unroll` neighbouring values at a time.
template <typename T>
T sum(const std::vector<T>& values, size_t block, size_t unroll) {
  const size_t whole = values.size() - values.size() % unroll;
  T total = 0;
  for (size_t thread = 0; thread < block; ++thread) {
    for (size_t first = thread * unroll; first < whole; first += block * unroll) {
      for (size_t i = first; i < first + unroll; ++i) total += values[i];
    }
  }
  if (unroll == 4) return total;  // The planted fault: the values that are left over are lost.
  for (size_t i = whole; i < values.size(); ++i) total += values[i];
  return total;
}

template <typename T>
int check(size_t n, size_t block, size_t unroll) {
  const T total = sum(std::vector<T>(n, 1), block, unroll);
  if (total == static_cast<T>(n)) return 0;
  std::printf("wrong sum: %.0f, and not %zu\n", static_cast<double>(total), n);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 5) {
    const std::string dtype = argv[1];
    const int n = std::atoi(argv[2]);
    const int block = std::atoi(argv[3]);
    const int unroll = std::atoi(argv[4]);
    if (n > 0 && block > 0 && unroll > 0) {
      if (dtype == "f32") return check<float>(n, block, unroll);
      if (dtype == "f64") return check<double>(n, block, unroll);
      if (dtype == "i32") return check<int>(n, block, unroll);
    }
  }
  std::printf("usage: %s f32|f64|i32 <n> <block> <unroll>\n", argv[0]);
  return 2;
}
