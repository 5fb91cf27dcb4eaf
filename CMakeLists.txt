cmake_minimum_required(VERSION 3.22)

# Within another project, this only makes include(GpuSharding) and GpuSharding::worker work.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  include(cmake/GpuSharding/detail/worker.cmake)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
  list(REMOVE_DUPLICATES CMAKE_MODULE_PATH)
  set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
  if(CMAKE_CURRENT_FUNCTION)
    # CPM adds a package from a function, whose variables end with it.
    set(CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake" CACHE INTERNAL "")
  endif()
  return()
endif()

project(GpuSharding LANGUAGES CXX)
option(BUILD_TESTING "Build GpuSharding's own tests" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
  set(CMAKE_BUILD_TYPE Release)
  add_link_options(-s)
endif()

add_subdirectory(src)
get_directory_property(GPU_SHARDING_VERSION DIRECTORY src DEFINITION PROJECT_VERSION)
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
