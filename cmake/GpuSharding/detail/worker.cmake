# The target GpuSharding::worker, which has the header gpu_sharding/worker.h. It asks for no
# language or standard, so that a project which has only CUDA or HIP can link it.
if(NOT TARGET GpuSharding::worker)
  add_library(GpuSharding::worker INTERFACE IMPORTED GLOBAL)
  get_filename_component(_gpu_sharding_headers "${CMAKE_CURRENT_LIST_DIR}/../include" ABSOLUTE)
  set_property(TARGET GpuSharding::worker PROPERTY INTERFACE_INCLUDE_DIRECTORIES
                                                   "${_gpu_sharding_headers}")
  unset(_gpu_sharding_headers)
endif()
