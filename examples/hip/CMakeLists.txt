# A transpose kernel, compiled for the GPUs that the probe finds or that you name:
#
#   cmake -S examples/hip -B build/hip    # without a GPU, add -DGPU_SHARDING_DEVICE=MI210
#   cmake --build build/hip && ctest --test-dir build/hip -L L0
cmake_minimum_required(VERSION 3.22)
project(transpose NONE)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(GpuSharding)

if(NOT CMAKE_HIP_ARCHITECTURES)
  set(CMAKE_HIP_ARCHITECTURES ${GPU_SHARDING_HIP_ARCHITECTURES})
endif()
if(NOT CMAKE_HIP_ARCHITECTURES)
  message(FATAL_ERROR "There is no AMD GPU to compile for. "
                      "Name one in GPU_SHARDING_DEVICE, or set CMAKE_HIP_ARCHITECTURES.")
endif()

# hipcc as the C++ compiler works with every ROCm, and enable_language(HIP) not with Debian's.
find_program(CMAKE_CXX_COMPILER hipcc PATHS /opt/rocm/bin REQUIRED)
list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
list(JOIN targets " " CMAKE_CXX_FLAGS)
enable_language(CXX)

add_executable(transpose_test transpose_test.hip)
target_link_libraries(transpose_test PRIVATE GpuSharding::worker)
set_source_files_properties(transpose_test.hip PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-x;hip")

gpu_sharding_add_matrix(transpose BATCH 100 ARCH amd TIMEOUT 120
                        MEMORY "2 * 4 * rows * columns + GiB"
                        COMMAND transpose_test {rows} {columns} {tile})
gpu_sharding_param(transpose rows VALUES 1 100 4096)
gpu_sharding_param(transpose columns VALUES 1 33 1000 4096)
gpu_sharding_param(transpose tile VALUES 8 32)

gpu_sharding_level(transpose L0 RATIO 0.25)
