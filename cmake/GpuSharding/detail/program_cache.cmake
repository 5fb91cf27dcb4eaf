# The cache in which build trees share the programs: a zipped bundle and a lock file for each key.
# One file appears whole, and keeps its programs' permissions in any CI service's cache. Unzipping
# also writes in large pieces, which Linux then maps faster each time the launcher starts.
#
# Reading needs no lock and no right to write, because a bundle is checked as it is taken. The lock
# only keeps concurrent configures from doing the same build. No fault of the cache is an error.

# Sets `out` to the cache folder, or to nothing if the user has none.
function(_gpu_sharding_cache_folder out)
  _gpu_sharding_variable_or_environment(cache GPU_SHARDING_CACHE_DIR)
  if(cache)
    get_filename_component(cache "${cache}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  elseif("$ENV{XDG_CACHE_HOME}" MATCHES "^/")
    set(cache "$ENV{XDG_CACHE_HOME}/gpu-sharding")
  elseif("$ENV{HOME}" MATCHES "^/" AND IS_DIRECTORY "$ENV{HOME}")
    set(cache "$ENV{HOME}/.cache/gpu-sharding")
  endif()
  set(${out} "${cache}" PARENT_SCOPE)
endfunction()

# Sets `out` to whether `file` can be written and locked. Another process tries it, because
# file(LOCK) ends the configure if it cannot make the file.
function(_gpu_sharding_can_lock out file)
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DFILE=${file}" -P
                          "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/try_lock.cmake"
                  RESULT_VARIABLE result OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${result}" 0 can_lock)
  set(${out} ${can_lock} PARENT_SCOPE)
endfunction()

# Copies `bundle` to `entry` in the cache, replacing what is there. Sets `out` to whether it could.
function(_gpu_sharding_store_bundle out bundle entry)
  # Some network file systems lock only against the same machine, so each machine has its own draft.
  cmake_host_system_information(RESULT host QUERY HOSTNAME)
  set(draft "${entry}.${host}.new")
  file(COPY_FILE "${bundle}" "${draft}" RESULT result)
  if(result EQUAL 0)
    file(REMOVE_RECURSE "${entry}")
    file(RENAME "${draft}" "${entry}" RESULT result)
  endif()
  file(REMOVE "${draft}")
  string(COMPARE EQUAL "${result}" 0 stored)
  set(${out} ${stored} PARENT_SCOPE)
endfunction()

# Says that the programs are not shared. That deserves a warning only if the user asked for it.
function(_gpu_sharding_report_unshared cache)
  _gpu_sharding_variable_or_environment(chosen GPU_SHARDING_CACHE_DIR)
  set(outcome "so the programs are kept in this build tree")
  if(chosen)
    message(WARNING " GPU_SHARDING_CACHE_DIR=${cache} cannot be written or locked,\n ${outcome}.")
  elseif(cache)
    message(STATUS "GpuSharding: ${cache} cannot be written or locked, ${outcome}")
  else()
    message(STATUS "GpuSharding: there is no home folder, ${outcome}")
  endif()
endfunction()

# Puts the programs into `destination` from the cache, or builds the sources below `root`
# and caches the result.
function(_gpu_sharding_cached_programs root destination sources key machine)
  _gpu_sharding_cache_folder(cache)
  set(entry "${cache}/${key}.zip")
  set(shared FALSE)
  if(cache)
    _gpu_sharding_take_bundle(fault "${entry}" "${destination}" ${sources} ${machine})
    if(NOT fault)
      return()
    endif()
    _gpu_sharding_can_lock(shared "${entry}.lock")
  endif()
  if(shared)
    file(LOCK "${entry}.lock" GUARD FUNCTION TIMEOUT 0 RESULT_VARIABLE busy)
    if(busy)
      # The holder may have been suspended, so after 15 minutes this configure builds them too.
      message(STATUS "GpuSharding: waiting for another configure that builds the programs")
      file(LOCK "${entry}.lock" GUARD FUNCTION TIMEOUT 900 RESULT_VARIABLE busy)
    endif()
    _gpu_sharding_take_bundle(fault "${entry}" "${destination}" ${sources} ${machine})
    if(NOT fault)
      return()
    endif()
  endif()

  set(build "${destination}.build")
  file(REMOVE_RECURSE "${build}")
  _gpu_sharding_copy_sources("${root}" "${build}/copy" ${sources})
  _gpu_sharding_build_programs("${build}/copy/src" "${build}" ${machine})
  _gpu_sharding_seal_bundle("${build}/bin" ${sources})
  execute_process(COMMAND "${CMAKE_COMMAND}" -E tar cf ../bundle.zip --format=zip .
                  WORKING_DIRECTORY "${build}/bin")
  _gpu_sharding_take_bundle(fault "${build}/bundle.zip" "${destination}" ${sources} ${machine})
  if(fault)
    message(FATAL_ERROR " GpuSharding built its programs in ${build}, but ${fault}\n"
                        " Name a compiler for this machine in GPU_SHARDING_HOST_CXX.")
  endif()
  if(shared)
    _gpu_sharding_store_bundle(shared "${build}/bundle.zip" "${entry}")
  endif()
  if(shared)
    message(STATUS "GpuSharding: other build trees will find the programs in ${cache}")
  else()
    _gpu_sharding_report_unshared("${cache}")
  endif()
  file(REMOVE_RECURSE "${build}")
endfunction()
