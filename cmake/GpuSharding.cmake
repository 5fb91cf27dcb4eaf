#[=======================================================================[.rst:
GpuSharding
-----------

Declare GPU test matrices, and run them by level, architecture and shard with stock CTest.

.. code-block:: cmake

  include(GpuSharding)

Including the module builds its two programs if need be, probes the GPUs, enables testing, and
defines the ``gpu_sharding_*`` commands, each of which is described in its file under
``GpuSharding/``. It defines the target ``GpuSharding::worker``, and sets:

``GPU_SHARDING_EXECUTABLE``
  The ``gpu-sharding`` program. It is empty where that cannot run, as on Windows and macOS.
``GPU_SHARDING_DEVICE_COUNT``, ``GPU_SHARDING_DEVICE_NAMES``
  The devices found; 0 and empty without a GPU.
``GPU_SHARDING_CUDA_ARCHITECTURES``, ``GPU_SHARDING_HIP_ARCHITECTURES``
  Their architectures, or those that the settings name.
#]=======================================================================]

if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "GpuSharding needs CMake 3.22 or newer; this is ${CMAKE_VERSION}.")
endif()

enable_testing()
if(COMMAND gpu_sharding_add_matrix)
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...4.0)

include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/directories.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/worker.cmake")
if(NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux" OR GPU_SHARDING_STEP_ASIDE)
  include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/step_aside.cmake")
  cmake_policy(POP)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/build_programs.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/finish.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/generate.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/programs.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/record.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/stale_variants.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/start.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/tool.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/add_catch2.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/add_gtests.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/add_matrix.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/add_test.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/adopt.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/defaults.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/define.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/eval.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/group.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/install.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/invalid.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/large.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/level.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/mark.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/param.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/set.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/variants.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/xfail.cmake")

_gpu_sharding_start()

cmake_policy(POP)
