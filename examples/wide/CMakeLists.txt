# The tuning space of Hotspot, a CUDA stencil in the BAT benchmark suite of NTNU's HPC-Lab. Of its
# 22,200,000 combinations, 349,853 are valid. The kernel is not here: a script stands in for it.
#
#   cmake -S examples/wide -B build/wide
#   ctest --test-dir build/wide -L L0
#
# With -DPLANT_A_FAULT=ON some cases fail. `gpu-sharding merge` then prints the command that narrows
# a failure to its cause.
cmake_minimum_required(VERSION 3.22)
project(wide NONE)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(GpuSharding)

option(PLANT_A_FAULT "Make the stand-in kernel fail for some values" OFF)

gpu_sharding_add_matrix(
  hotspot
  GPUS 0
  COMMAND "${CMAKE_COMMAND}" -DBLOCK={bx},{by} -DTILE={tx},{ty} -DSTEPS={tt} -DUNROLL={unroll}
          -DSHARED_POWER={shp} -DBLOCKS_PER_SM={bsm} -DPLANT_A_FAULT=${PLANT_A_FAULT} -P
          "${CMAKE_CURRENT_SOURCE_DIR}/stand_in.cmake")

set(block_widths 1 2 4 8 16)
foreach(width RANGE 32 1024 32)
  list(APPEND block_widths ${width})
endforeach()
gpu_sharding_param(hotspot bx VALUES ${block_widths})
gpu_sharding_param(hotspot by VALUES 1 2 4 8 16 32)
gpu_sharding_param(hotspot tx VALUES 1..10) # The points that each thread computes.
gpu_sharding_param(hotspot ty VALUES 1..10)
gpu_sharding_param(hotspot tt VALUES 1..10) # The time steps of one launch.
gpu_sharding_param(hotspot unroll VALUES 1..10)
gpu_sharding_param(hotspot shp VALUES 0 1) # Whether the power grid is in shared memory too.
gpu_sharding_param(hotspot bsm VALUES 0..4) # The blocks that an SM is to hold, or 0 for any number.

gpu_sharding_param(hotspot shared_bytes
                   AS "(bx * tx + 2 * tt) * (by * ty + 2 * tt) * (2 + shp) * 4")

gpu_sharding_invalid(hotspot WHEN "not 32 <= bx * by <= 1024" REASON "a block of {bx * by} threads")
gpu_sharding_invalid(hotspot WHEN "tt % unroll != 0" REASON "{unroll} does not divide {tt} steps")
gpu_sharding_invalid(hotspot WHEN "shared_bytes > 48 * KiB or bsm * shared_bytes > 100 * KiB"
                     REASON "{shared_bytes} bytes of shared memory for each block")

# A level without a rule would take all valid cases. Each keeps the picks of the one before.
gpu_sharding_level(hotspot L0 STRENGTH 1)
gpu_sharding_level(hotspot L1 STRENGTH 2)
gpu_sharding_level(hotspot L2 RATIO 0.01)
