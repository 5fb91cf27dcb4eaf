# find_package(GpuSharding) makes include(GpuSharding) work, and defines GpuSharding::worker.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
include("${CMAKE_CURRENT_LIST_DIR}/GpuSharding/detail/worker.cmake")
