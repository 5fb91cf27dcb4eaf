# Adds the variants that the current directory declares. They are made here, and not at the top, to
# have this directory's flags, languages and imported targets.
function(_gpu_sharding_add_variants)
  set(cuda "${CMAKE_CUDA_ARCHITECTURES}")
  string(TOUPPER "${cuda}" word)
  string(REPLACE "-" "_" word "${word}")
  if(word MATCHES "^(ALL|ALL_MAJOR|NATIVE)$" AND DEFINED "CMAKE_CUDA_ARCHITECTURES_${word}")
    set(cuda "${CMAKE_CUDA_ARCHITECTURES_${word}}")
  endif()
  string(REPLACE ";" "," lists "--cuda=,${cuda} --hip=,${CMAKE_HIP_ARCHITECTURES}")
  separate_arguments(lists)
  _gpu_sharding_directory_number(directory "${CMAKE_CURRENT_BINARY_DIR}")
  get_property(records GLOBAL PROPERTY _gpu_sharding_records)
  _gpu_sharding_run_tool(code variants "${CMAKE_BINARY_DIR}/gpu-sharding/query" "${records}"
                         ${directory} ${lists})
  cmake_language(EVAL CODE "${code}")
  _gpu_sharding_list_variant_includes(${directory})
endfunction()

# Sets `out` to those of the further arguments that are sources of `language`.
function(_gpu_sharding_sources_in out language extension)
  set(found "")
  foreach(source IN LISTS ARGN)
    get_source_file_property(declared "${source}" LANGUAGE)
    if(declared STREQUAL language OR source MATCHES "\\.${extension}$")
      list(APPEND found "${source}")
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Adds one variant from the further arguments, its sources. `cuda` and `hip` are its architectures:
# empty for the project's, and NONE if it runs on none of those, in which case it gets no target.
function(_gpu_sharding_add_variant call target cuda hip)
  _gpu_sharding_sources_in(cuda_sources CUDA cu ${ARGN})
  _gpu_sharding_sources_in(hip_sources HIP hip ${ARGN})
  if((cuda_sources AND cuda STREQUAL "NONE") OR (hip_sources AND hip STREQUAL "NONE"))
    return()
  endif()
  add_executable(${target} ${ARGN})
  _gpu_sharding_request_value(${call} "variant ${target}" "$<TARGET_FILE:${target}>")
  _gpu_sharding_track_variant(${target} ${ARGN})

  _gpu_sharding_request_emulator(${call} ${target})
  if(cuda_sources AND cuda)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES ${cuda})
  endif()
  if(hip_sources AND NOT CMAKE_HIP_COMPILER_LOADED)
    # The project compiles HIP with hipcc as its C++ compiler.
    set_property(SOURCE ${hip_sources} PROPERTY LANGUAGE CXX)
    list(TRANSFORM hip PREPEND --offload-arch=)
    target_compile_options(${target} PRIVATE -xhip ${hip})
    target_link_options(${target} PRIVATE ${hip})
  elseif(hip_sources AND hip)
    set_property(TARGET ${target} PROPERTY HIP_ARCHITECTURES ${hip})
  endif()
endfunction()

# Has the targets of a directory and of those below it find the build's shared libraries by relative
# paths, which hold in an installed test tree too.
function(_gpu_sharding_make_targets_movable directory)
  _gpu_sharding_targets_below(targets "${directory}" ".")
  foreach(target IN LISTS targets)
    get_property(chosen TARGET ${target} PROPERTY BUILD_RPATH_USE_ORIGIN SET)
    if(NOT chosen)
      set_property(TARGET ${target} PROPERTY BUILD_RPATH_USE_ORIGIN ON)
    endif()
  endforeach()
endfunction()

# Adds gpu_sharding_build_<level>. It builds the targets that the further arguments name, or whose
# files they name, and then those that the level's adopted tests run.
function(_gpu_sharding_add_level_target level)
  _gpu_sharding_record_command(commands gpu_sharding_build_${level} "${ARGN}")
  get_property(adopts GLOBAL PROPERTY _gpu_sharding_adopts SET)
  if(adopts)
    list(APPEND commands COMMAND "${GPU_SHARDING_EXECUTABLE}" build-adopted
         "${CMAKE_BINARY_DIR}/gpu-sharding" ${level} "${CMAKE_COMMAND}"
         "$<$<NOT:$<CONFIG:>>:--build-config=$<CONFIG>>" COMMAND_EXPAND_LISTS USES_TERMINAL
         VERBATIM)
  endif()
  add_custom_target(gpu_sharding_build_${level} ${commands}
                    COMMENT "Building what level ${level} runs")
  _gpu_sharding_targets_below(programs "${CMAKE_BINARY_DIR}" EXECUTABLE)
  foreach(target IN LISTS programs)
    get_property(file TARGET ${target} PROPERTY OUTPUT_NAME)
    list(APPEND "makers_of_${file}" ${target})
  endforeach()
  foreach(name IN LISTS ARGN)
    foreach(target IN LISTS name "makers_of_${name}")
      if(TARGET "${target}")
        add_dependencies(gpu_sharding_build_${level} "${target}")
      endif()
    endforeach()
  endforeach()
endfunction()
