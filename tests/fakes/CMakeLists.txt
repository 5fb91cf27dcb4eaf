# Stand-in drivers. Where the vendor's header can be had, they are compiled against it, so that a
# wrong number or signature in the probe shows up as a failing test.

set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
set(vendors "${cache}/gpu-sharding-dev/vendors")
file(GLOB cuda_folders "${vendors}/targets/*/include" /usr/local/cuda/include)

# Builds `source` as the library `file`, in the folder `name` for LD_LIBRARY_PATH. Further arguments
# are a header that it needs, and where to look for that.
function(add_fake_driver name source file)
  if(ARGN)
    find_path(HEADER_DIR_${name} ${ARGN})
    if(NOT HEADER_DIR_${name})
      message(WARNING "${ARGV3} was not found, so tests/cmake needs ./scripts/test to install it.")
      return()
    endif()
  endif()
  add_library(fake_${name} MODULE ${source})
  target_include_directories(fake_${name} SYSTEM PRIVATE ${HEADER_DIR_${name}})
  target_compile_definitions(fake_${name} PRIVATE __HIP_PLATFORM_AMD__ FAKE_${name})
  target_compile_options(fake_${name} PRIVATE -O0)
  set_target_properties(
    fake_${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file}
                            LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/fakes/${name}")
endfunction()

add_fake_driver(cuda cuda.cpp libcuda.so.1 cuda.h HINTS ${cuda_folders})
add_fake_driver(nvml nvml.cpp libnvidia-ml.so.1 nvml.h HINTS ${cuda_folders})
foreach(major 5 6 7)
  add_fake_driver(hip${major} hip.cpp libamdhip64.so.${major} hip/hip_runtime_api.h)
endforeach()
# The system's header and a newer one, because the struct of frequencies changed.
add_fake_driver(rocm_smi rocm_smi.cpp librocm_smi64.so.1 rocm_smi/rocm_smi.h)
add_fake_driver(rocm_smi_new rocm_smi.cpp librocm_smi64.so.1 rocm_smi/rocm_smi.h HINTS
                "${vendors}/include")
add_fake_driver(amd_smi amd_smi.cpp libamd_smi.so.26)
add_fake_driver(ascend ascend.cpp libascendcl.so)

find_package(GTest REQUIRED)
add_executable(fake_gtests gtests.cpp)
target_link_libraries(fake_gtests PRIVATE GTest::gtest)
target_compile_options(fake_gtests PRIVATE -O0)
set_target_properties(fake_gtests PROPERTIES OUTPUT_NAME gtests RUNTIME_OUTPUT_DIRECTORY
                                                                "${CMAKE_BINARY_DIR}/fakes")

add_executable(fake_worker worker.cpp)
target_link_libraries(fake_worker PRIVATE GpuSharding::worker)
target_compile_options(fake_worker PRIVATE -O0)
set_target_properties(fake_worker PROPERTIES OUTPUT_NAME worker RUNTIME_OUTPUT_DIRECTORY
                                                                "${CMAKE_BINARY_DIR}/fakes")
