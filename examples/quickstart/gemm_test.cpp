// gemm_test <f32|f64|i8> <m> <n> <k> <tile>: multiplies two matrices and checks every element.

#include "gemm.h"

#include <gpu_sharding/worker.h>

#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

/// Small whole numbers, so that even float sums are exact.
template <class T>
std::vector<T> random_matrix(int rows, int columns, std::mt19937& random) {
  std::vector<T> values(static_cast<size_t>(rows) * columns);
  for (T& value : values) value = static_cast<T>(random() % 16);
  return values;
}

template <class In, class Out>
void check_gemm(Shape shape, int tile) {
  std::mt19937 random(shape.k);
  const std::vector<In> a = random_matrix<In>(shape.m, shape.k, random);
  const std::vector<In> b = random_matrix<In>(shape.k, shape.n, random);
  std::vector<Out> c(static_cast<size_t>(shape.m) * shape.n);
  gemm(a.data(), b.data(), c.data(), shape, tile);

  for (int row = 0; row < shape.m; ++row) {
    std::vector<double> expected(shape.n);
    for (int i = 0; i < shape.k; ++i) {
      for (int column = 0; column < shape.n; ++column) {
        expected[column] += static_cast<double>(a[row * shape.k + i]) * b[i * shape.n + column];
      }
    }
    for (int column = 0; column < shape.n; ++column) {
      const Out got = c[row * shape.n + column];
      if (got == expected[column]) continue;
      throw std::runtime_error("wrong result in row " + std::to_string(row) + ": " +
                               std::to_string(got) + " for " + std::to_string(expected[column]));
    }
  }
}

void run(const std::vector<std::string>& words) {
  if (words.size() != 5) throw std::invalid_argument("usage: gemm_test <dtype> <m> <n> <k> <tile>");
  const Shape shape{std::stoi(words[1]), std::stoi(words[2]), std::stoi(words[3])};
  const int tile = std::stoi(words[4]);
  if (tile < 1 || tile > 32) throw std::invalid_argument("the tile must be from 1 to 32");
  if (words[0] == "f32") return check_gemm<float, float>(shape, tile);
  if (words[0] == "f64") return check_gemm<double, double>(shape, tile);
  if (words[0] == "i8") return check_gemm<int8_t, int16_t>(shape, tile);
  throw std::invalid_argument("the dtype must be f32, f64 or i8");
}

int run_case(int argc, char** argv) {
  std::printf("%s implementation\n", gemm_implementation());
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return 1;
  }
  std::printf("every element is right\n");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return gpu_sharding::serve(argc, argv, run_case);
}
