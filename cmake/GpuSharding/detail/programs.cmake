# Where the two programs come from. `machine` is `host`, or `target` in a cross build.
include("${CMAKE_CURRENT_LIST_DIR}/bundle.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/program_cache.cmake")

# Puts the programs for `machine` into `destination`. They are those that the user names, else an
# installed package's, else programs that were built from this copy's sources.
function(_gpu_sharding_provide_programs destination machine)
  get_filename_component(modules "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." REALPATH)
  if(machine STREQUAL "target")
    _gpu_sharding_variable_or_environment(programs GPU_SHARDING_TARGET_PROGRAMS_DIR)
  else()
    _gpu_sharding_variable_or_environment(programs GPU_SHARDING_PROGRAMS_DIR)
    if(NOT programs AND EXISTS "${modules}/GpuShardingConfig.cmake")
      get_filename_component(programs "${modules}/../../../bin" ABSOLUTE)
    endif()
  endif()
  if(programs)
    file(REMOVE "${destination}.stamp")
    _gpu_sharding_copy_programs("${programs}" "${destination}")
  else()
    get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)
    _gpu_sharding_programs_of_sources("${root}" "${destination}" ${machine})
  endif()
endfunction()

# Sets `out` to the CMake variable `name`, or else to the environment variable.
function(_gpu_sharding_variable_or_environment out name)
  if(${name})
    set(${out} "${${name}}" PARENT_SCOPE)
  else()
    set(${out} "$ENV{${name}}" PARENT_SCOPE)
  endif()
endfunction()

# Puts programs that match the sources below `root` into `destination`, unless it has them already.
# They are a release archive's if those run here, else a cache's, else newly built.
function(_gpu_sharding_programs_of_sources root destination machine)
  if(NOT EXISTS "${root}/src/cli/main.cpp")
    message(FATAL_ERROR "GpuSharding's sources are not in ${root}/src. Keep its cmake and src "
                        "folders side by side, or set GPU_SHARDING_PROGRAMS_DIR.")
  endif()
  _gpu_sharding_hash_sources(sources "${root}")
  _gpu_sharding_programs_key(key ${sources} ${machine})
  _gpu_sharding_programs_stamp(stamp "${destination}" ${key})
  if(EXISTS "${destination}.stamp")
    file(READ "${destination}.stamp" earlier_stamp)
    if(earlier_stamp STREQUAL stamp)
      # The artifacts of some CI services do not keep permissions.
      file(CHMOD "${destination}/gpu-sharding" "${destination}/gpu-sharding-probe" PERMISSIONS
           OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
      return()
    endif()
    file(REMOVE "${destination}.stamp")
  endif()

  set(fault "there is no release archive")
  if(machine STREQUAL "host" AND IS_DIRECTORY "${root}/programs")
    _gpu_sharding_take_release(fault "${root}" "${destination}" ${sources})
  endif()
  if(fault)
    _gpu_sharding_cached_programs("${root}" "${destination}" ${sources} ${key} ${machine})
  endif()
  _gpu_sharding_programs_stamp(stamp "${destination}" ${key})
  file(WRITE "${destination}.stamp" "${stamp}")
endfunction()

# Puts the programs of the release archive at `root` into `destination`. If they cannot be used, it
# says why and sets `fault`.
function(_gpu_sharding_take_release fault root destination sources)
  _gpu_sharding_release_bundle(bundle "${root}")
  if(IS_DIRECTORY "${bundle}")
    _gpu_sharding_take_bundle(reason "${bundle}" "${destination}" ${sources} host)
  else()
    get_filename_component(processor "${bundle}" NAME)
    set(reason "the archive has none for this machine's processor, ${processor}")
  endif()
  if(reason)
    message(STATUS "GpuSharding: the programs in ${root}/programs cannot be used: ${reason}")
  endif()
  set(${fault} "${reason}" PARENT_SCOPE)
endfunction()

# Sets `out` to a name for a build, which differs wherever the programs could: with the sources, the
# kind of machine and a compiler that the user chose. The default compiler is no part of it, so a
# machine without one can use the programs that its like has built.
function(_gpu_sharding_programs_key out sources machine)
  cmake_host_system_information(RESULT system QUERY OS_PLATFORM DISTRIB_ID DISTRIB_VERSION_ID)
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE c_library ERROR_QUIET)
  if(machine STREQUAL "target")
    _gpu_sharding_toolchain_arguments(compiler)
    set(version "${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS_INIT}")
  else()
    _gpu_sharding_variable_or_environment(compiler GPU_SHARDING_HOST_CXX)
    set(version "")
    if(compiler)
      execute_process(COMMAND "${compiler}" -dumpfullversion -dumpversion OUTPUT_VARIABLE version
                      ERROR_QUIET)
    endif()
  endif()
  string(SHA1 key "${sources} ${system} ${c_library} ${compiler} ${version}")
  string(SUBSTRING "${key}" 0 16 key)
  set(${out} ${key} PARENT_SCOPE)
endfunction()

# Sets `out` to a text that stays the same for as long as the programs in `folder` can be kept.
function(_gpu_sharding_programs_stamp out folder key)
  set(stamp "${key}\n")
  foreach(name gpu-sharding gpu-sharding-probe)
    if(EXISTS "${folder}/${name}")
      file(SIZE "${folder}/${name}" size)
      file(TIMESTAMP "${folder}/${name}" time UTC)
      string(APPEND stamp "${name} ${size} ${time}\n")
    endif()
  endforeach()
  set(${out} "${stamp}" PARENT_SCOPE)
endfunction()
