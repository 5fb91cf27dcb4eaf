# How the two programs are built. `machine` is `host`, or `target` in a cross build.

# Sets `out` to the compiler for this machine, whatever the project itself compiles for.
function(_gpu_sharding_host_compiler out)
  _gpu_sharding_variable_or_environment(compiler GPU_SHARDING_HOST_CXX)
  if(NOT compiler)
    find_program(_gpu_sharding_found NAMES c++ g++ clang++ PATHS ENV PATH NO_DEFAULT_PATH
                 NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    set(compiler "${_gpu_sharding_found}")
  endif()
  if(NOT compiler AND NOT CMAKE_CROSSCOMPILING)
    set(compiler "${CMAKE_CXX_COMPILER}")
  endif()
  if(NOT compiler)
    message(FATAL_ERROR "GpuSharding needs a C++17 compiler to build its programs. "
                        "Install GCC 11 or newer, or name one in GPU_SHARDING_HOST_CXX.")
  endif()
  set(${out} "${compiler}" PARENT_SCOPE)
endfunction()

# Sets `out` to the arguments that give another build the project's toolchain.
function(_gpu_sharding_toolchain_arguments out)
  set(arguments "")
  foreach(name TOOLCHAIN_FILE SYSTEM_NAME SYSTEM_PROCESSOR SYSROOT CXX_COMPILER CXX_COMPILER_TARGET
               CXX_COMPILER_EXTERNAL_TOOLCHAIN)
    if(CMAKE_${name})
      list(APPEND arguments "-DCMAKE_${name}=${CMAKE_${name}}")
    endif()
  endforeach()
  if(NOT CMAKE_CXX_COMPILER)
    message(FATAL_ERROR "gpu_sharding_install() needs a C++ compiler for the target. Enable the "
                        "language CXX, or set GPU_SHARDING_TARGET_PROGRAMS_DIR.")
  endif()
  set(${out} "${arguments}" PARENT_SCOPE)
endfunction()

# Builds the programs into <build>/bin, untouched by the project's flags.
function(_gpu_sharding_build_programs source build machine)
  message(STATUS "GpuSharding: building its two programs for the ${machine}, once")
  if(machine STREQUAL "target")
    set(compiler "${CMAKE_CXX_COMPILER}")
    _gpu_sharding_toolchain_arguments(toolchain)
  else()
    _gpu_sharding_host_compiler(compiler)
    set(toolchain "-DCMAKE_CXX_COMPILER=${compiler}")
  endif()
  set(generator -G "Unix Makefiles")
  if(CMAKE_GENERATOR MATCHES "^Ninja")
    set(generator -G Ninja "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
  endif()
  set(inherited CXX CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS CMAKE_TOOLCHAIN_FILE CMAKE_BUILD_TYPE
                CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_LINKER_LAUNCHER)
  list(TRANSFORM inherited PREPEND --unset=)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env ${inherited} "${CMAKE_COMMAND}" ${generator} -S "${source}" -B
            "${build}" ${toolchain} "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
            -DCMAKE_BUILD_TYPE=Quick -DCMAKE_CXX_FLAGS_QUICK=-O1 -DCMAKE_EXE_LINKER_FLAGS_QUICK=-s
            -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_TARGET_MESSAGES=OFF
    RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(result EQUAL 0)
    set(output "The compiler's messages are above.")
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env ${inherited} "${CMAKE_COMMAND}" --build
                            "${build}" --parallel ${cores} RESULT_VARIABLE result)
  endif()
  if(NOT result EQUAL 0)
    string(REPLACE "\n" "\n " output " ${output}")
    message(FATAL_ERROR " GpuSharding could not build its programs in ${build} with ${compiler} "
                        "(${result}).\n${output}")
  endif()
endfunction()
