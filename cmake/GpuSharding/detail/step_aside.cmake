# What include(GpuSharding) does where its programs cannot run. A project that only adopts its tests
# still configures, and they run as under stock CTest, each in every level.

foreach(_gpu_sharding_command defaults define group invalid large level mark param set xfail)
  # A rule has nothing to act on.
  function(gpu_sharding_${_gpu_sharding_command})
  endfunction()
endforeach()

foreach(_gpu_sharding_command add_catch2 add_gtests add_matrix add_test variants)
  # A matrix would have no cases, and its project would pass without them.
  function(gpu_sharding_${_gpu_sharding_command})
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}() needs GpuSharding's programs, which run only "
                        "on Linux. Put the call inside if(GPU_SHARDING_EXECUTABLE), or use "
                        "add_test() and gpu_sharding_adopt().")
  endfunction()
endforeach()

# Every device fact is unknown.
function(gpu_sharding_eval out)
  set(${out} "" PARENT_SCOPE)
endfunction()

# A missing test tree must not look like a finished one.
function(gpu_sharding_install)
  install(CODE [[message(WARNING "GpuSharding installs no tests, because it runs only on Linux.")]])
endfunction()

# Has the tests labelled when the top directory ends.
function(gpu_sharding_adopt)
  get_property(adopts GLOBAL PROPERTY _gpu_sharding_adopts)
  if(NOT adopts)
    set_property(GLOBAL PROPERTY _gpu_sharding_adopts TRUE)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpu_sharding_label_every_test)
  endif()
  set_property(GLOBAL PROPERTY _gpu_sharding_levels "${GPU_SHARDING_LEVELS}")
endfunction()

# Gives every test of the build the label of every level, and each level a target that builds every
# program.
function(_gpu_sharding_label_every_test)
  enable_testing()
  get_property(LEVELS GLOBAL PROPERTY _gpu_sharding_levels)
  if("${LEVELS}" STREQUAL "")
    set(LEVELS L0 L1 L2)
  endif()
  string(REGEX REPLACE "[, ]+" ";" LEVELS "${LEVELS}")
  set(script "${CMAKE_BINARY_DIR}/gpu-sharding/ctest/every_level.cmake")
  file(REMOVE "${CMAKE_BINARY_DIR}/gpu-sharding/manifest")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/every_level.cmake.in" "${script}" @ONLY
                 NO_SOURCE_PERMISSIONS)
  _gpu_sharding_directories_below(directories "${CMAKE_BINARY_DIR}")
  foreach(directory IN LISTS directories)
    _gpu_sharding_include_first("${directory}" "${script}")
  endforeach()
  _gpu_sharding_targets_below(programs "${CMAKE_BINARY_DIR}" EXECUTABLE)
  foreach(level IN LISTS LEVELS)
    add_custom_target(gpu_sharding_build_${level} COMMENT "Building what level ${level} runs")
    foreach(target IN LISTS programs)
      add_dependencies(gpu_sharding_build_${level} ${target})
    endforeach()
  endforeach()
endfunction()

set(GPU_SHARDING_EXECUTABLE "" CACHE INTERNAL "")
set(GPU_SHARDING_DEVICE_COUNT 0 CACHE INTERNAL "")
foreach(_gpu_sharding_name DEVICE_NAMES CUDA_ARCHITECTURES HIP_ARCHITECTURES)
  set(GPU_SHARDING_${_gpu_sharding_name} "" CACHE INTERNAL "")
endforeach()
message(STATUS "GpuSharding: its programs run only on Linux, so the tests run as stock CTest runs "
               "them, each in every level and without shards")
