# A reduction kernel, compiled for the GPUs that the probe finds or that you name:
#
#   cmake -S examples/cuda -B build/cuda    # without a GPU, add -DGPU_SHARDING_DEVICE=H100
#   cmake --build build/cuda && ctest --test-dir build/cuda -L L0
cmake_minimum_required(VERSION 3.22)
project(reduce CXX)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(GpuSharding)

if(NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
  if(NOT GPU_SHARDING_CUDA_ARCHITECTURES)
    message(FATAL_ERROR "There is no NVIDIA GPU to compile for. "
                        "Name one in GPU_SHARDING_DEVICE, or set CMAKE_CUDA_ARCHITECTURES.")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${GPU_SHARDING_CUDA_ARCHITECTURES})
endif()
enable_language(CUDA)

add_executable(reduce_test reduce_test.cu)
target_link_libraries(reduce_test PRIVATE GpuSharding::worker)

# A CUDA context takes memory too, so each case asks for 1 GiB beside its data.
gpu_sharding_add_matrix(reduce BATCH 100 ARCH 70+ TIMEOUT 120 MEMORY "bytes + GiB"
                        COST "1 + bytes / GB" COMMAND reduce_test {dtype} {n} {block})
gpu_sharding_param(reduce dtype VALUES i32 f32 f64)
gpu_sharding_param(reduce n VALUES 1 1000 1048576 1000000000)
gpu_sharding_param(reduce block VALUES 32 256 1024)
gpu_sharding_param(reduce bytes AS "n * bits(dtype) // 8")

gpu_sharding_level(reduce L0 RATIO 0.25)
gpu_sharding_invalid(reduce WHEN "dtype == 'f32' and n > 2 ** 22" REASON "the sum would be inexact")
gpu_sharding_large(reduce WHEN "bytes > GiB")
