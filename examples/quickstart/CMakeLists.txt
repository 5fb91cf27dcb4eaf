# A GEMM that is computed and checked, with CUDA or on the host. The README shows how to run it.
# CTest lists the expected failure among the tests that did not run, as skipped.
cmake_minimum_required(VERSION 3.22)
project(quickstart CXX)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(GpuSharding)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_executable(gemm_test gemm_test.cpp)
target_compile_features(gemm_test PRIVATE cxx_std_17)

# The kernel runs on the GPU if there is one and a CUDA toolkit, else on the host.
if(GPU_SHARDING_DEVICE_COUNT GREATER 0 AND GPU_SHARDING_CUDA_ARCHITECTURES)
  include(CheckLanguage)
  check_language(CUDA)
  set(use_cuda "${CMAKE_CUDA_COMPILER}")
endif()
if(use_cuda)
  message(STATUS "quickstart: using the CUDA implementation")
  set(CMAKE_CUDA_ARCHITECTURES ${GPU_SHARDING_CUDA_ARCHITECTURES})
  enable_language(CUDA)
  add_library(gemm STATIC gemm_cuda.cu)
else()
  message(STATUS "quickstart: using the host implementation; CUDA needs a GPU and a toolkit")
  add_library(gemm STATIC gemm_host.cpp)
endif()
target_link_libraries(gemm_test PRIVATE gemm GpuSharding::worker)

# The program is a worker, so up to 100 cases share a process and its GPU context.
gpu_sharding_add_matrix(gemm BATCH 100 ARCH 70+ TIMEOUT 300
                        COMMAND gemm_test {dtype} {m} {n} {k} {tile})
gpu_sharding_param(gemm dtype VALUES f32 f64 i8)
gpu_sharding_param(gemm m n k VALUES 64 64 64   100 36 50   256 128 1024   1536 1536 1536)
gpu_sharding_param(gemm tile VALUES 8 16 32)

gpu_sharding_level(gemm L0 RATIO 0.25 FILTER "m <= 256")
gpu_sharding_level(gemm L1 RATIO 0.5)
gpu_sharding_invalid(gemm WHEN "dtype == 'i8' and k % 4 != 0" REASON "i8 rows are 4-byte aligned")
gpu_sharding_large(gemm WHEN "m * n * k > 1e9")
gpu_sharding_xfail(gemm WHEN "dtype == 'i8' and k >= 1024" MATCH "wrong result" STRICT
                   REASON "the 16-bit accumulator overflows")
gpu_sharding_mark(gemm WHEN "(dtype, k, tile) == ('i8', 1024, 16)" INCLUDE L0)
