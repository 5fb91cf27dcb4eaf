# What the tests need built. pytest runs tests/cmake; see docs/developing.md.
include(../cmake/GpuSharding/detail/worker.cmake)
# The header is held to our warnings and linters too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_subdirectory(fakes)
add_subdirectory(fuzz)
add_subdirectory(unit)

# The examples and the benchmarks are projects of their own. This brings their C++ under our
# warnings and linters.
file(GLOB example_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*/*.cpp"
     "${PROJECT_SOURCE_DIR}/benchmarks/*.cpp")
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  list(FILTER example_sources EXCLUDE REGEX "symmetric_(mpi|shmem)")
endif()
add_library(example_sources OBJECT ${example_sources})
target_include_directories(example_sources SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
target_link_libraries(example_sources PRIVATE GpuSharding::worker)
set_target_properties(example_sources PROPERTIES UNITY_BUILD OFF)

# Under the sanitizers, the sampler's search is several times slower without optimisation.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(gpu_sharding_plan PRIVATE -O1)
endif()

# Where each file is compiled alone, the programs' files share precompiled standard headers.
# A target with options of its own cannot use them.
if(NOT CMAKE_UNITY_BUILD)
  set(headers algorithm array cmath functional map memory optional set string variant vector)
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  file(CONFIGURE OUTPUT standard_headers.cpp CONTENT "")
  add_library(standard_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/standard_headers.cpp")
  target_link_libraries(standard_headers PRIVATE gpu_sharding_options)
  target_precompile_headers(standard_headers PRIVATE ${headers})

  get_directory_property(targets DIRECTORY "${PROJECT_SOURCE_DIR}/src" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(options ${target} COMPILE_OPTIONS)
    if(type STREQUAL "STATIC_LIBRARY" AND NOT options)
      target_precompile_headers(${target} REUSE_FROM standard_headers)
    endif()
  endforeach()
  target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)
endif()
