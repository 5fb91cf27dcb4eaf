// transpose_test <rows> <columns> <tile>: transposes through shared memory, and checks every
// element.

#include <gpu_sharding/worker.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int kLargestTile = 32;

void check(hipError_t status) {
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
}

__global__ void transpose(const int* in, int* out, int rows, int columns) {
  __shared__ int tile[kLargestTile][kLargestTile + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int top = blockIdx.y * blockDim.y;
  const int left = blockIdx.x * blockDim.x;
  if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  __syncthreads();
  if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

void check_transpose(int rows, int columns, int tile) {
  if (tile < 1 || tile > kLargestTile) throw std::invalid_argument("the tile must be from 1 to 32");
  std::vector<int> host(static_cast<size_t>(rows) * columns);
  std::iota(host.begin(), host.end(), 0);
  const size_t bytes = host.size() * sizeof(int);
  int* device = nullptr;
  check(hipMalloc(&device, 2 * bytes));
  check(hipMemcpy(device, host.data(), bytes, hipMemcpyHostToDevice));
  const dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile);
  transpose<<<grid, dim3(tile, tile)>>>(device, device + host.size(), rows, columns);
  check(hipGetLastError());
  check(hipMemcpy(host.data(), device + host.size(), bytes, hipMemcpyDeviceToHost));
  check(hipFree(device));
  for (int i = 0; i < rows * columns; ++i) {
    if (host[i] != i % rows * columns + i / rows)
      throw std::runtime_error("wrong element " + std::to_string(i));
  }
}

int run_case(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("usage: transpose_test <rows> <columns> <tile>");
    check_transpose(std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3]));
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
