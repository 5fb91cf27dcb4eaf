// reduce_test <i32|f32|f64> <n> <block>: sums n numbers with warp shuffles, and checks the sum.

#include <cuda_runtime.h>
#include <gpu_sharding/worker.h>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

constexpr int kBlocks = 128;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
__global__ void fill(T* data, long n) {
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    data[i] = i % 2 + 1;
}

template <class T>
__global__ void reduce(const T* data, long n, T* total) {
  T sum = 0;
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += data[i];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

template <class T>
bool sum_is_right(long n, int block) {
  T* data = nullptr;
  T total = 0;
  check(cudaMalloc(&data, (n + 1) * sizeof(T)));
  check(cudaMemset(data + n, 0, sizeof(T)));
  fill<<<kBlocks, block>>>(data, n);
  reduce<<<kBlocks, block>>>(data, n, data + n);
  check(cudaGetLastError());
  check(cudaMemcpy(&total, data + n, sizeof(T), cudaMemcpyDeviceToHost));
  check(cudaFree(data));
  const long expected = n + n / 2;
  std::printf("sum %.0f, expected %ld\n", static_cast<double>(total), expected);
  return total == static_cast<T>(expected);
}

int run_case(int argc, char** argv) {
  try {
    const std::string dtype = argc == 4 ? argv[1] : "";
    const auto test = dtype == "i32"   ? sum_is_right<int>
                      : dtype == "f32" ? sum_is_right<float>
                      : dtype == "f64" ? sum_is_right<double>
                                       : nullptr;
    if (test == nullptr)
      throw std::invalid_argument("usage: reduce_test <i32|f32|f64> <n> <block>");
    return test(std::stol(argv[2]), std::stoi(argv[3])) ? 0 : 1;
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  return gpu_sharding::serve(argc, argv, run_case);
}
