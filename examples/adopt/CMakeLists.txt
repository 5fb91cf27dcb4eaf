# A project whose tests come from plain add_test() calls, which stay as they are.
#
#   cmake -S examples/adopt -B build/adopt
#   cmake --build build/adopt --target gpu_sharding_build_L0
#   GPU_SHARDING_TARGET_CC=90 GPU_SHARDING_SHARD=1/2 ctest --test-dir build/adopt -L L0
cmake_minimum_required(VERSION 3.22)
project(histogram C)

enable_testing()
add_subdirectory(tests)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(GpuSharding)
gpu_sharding_adopt(all)
gpu_sharding_level(all L0 RATIO 0.25)
gpu_sharding_set(all WHEN "'cpu' in labels" GPUS 0)
