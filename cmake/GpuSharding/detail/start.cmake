# What include(GpuSharding) does, once for each configure.
function(_gpu_sharding_start)
  set(folder "${CMAKE_BINARY_DIR}/gpu-sharding")
  # A configure that fails must not leave an older manifest for ctest to run.
  file(REMOVE_RECURSE "${folder}/manifest" "${folder}/generated" "${folder}/probed.json"
       "${folder}/listings")
  _gpu_sharding_provide_programs("${folder}/bin" host)
  set(GPU_SHARDING_EXECUTABLE "${folder}/bin/gpu-sharding" CACHE INTERNAL "")

  # The tool has the table of settings, so its code declares their cache variables too.
  _gpu_sharding_run_tool(code variables "${folder}/query" "")
  cmake_language(EVAL CODE "${code}")

  if(NOT CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
    cmake_language(DEFER CALL _gpu_sharding_keep_settings)
  endif()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpu_sharding_finish_last 0)
endfunction()
