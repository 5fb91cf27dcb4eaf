# The commands only record their calls; `gpu-sharding` checks them, when the top directory ends.
#
# The manifest is a version line and then records, one a line. Each field is `<bytes>:<text> `, so
# any text passes unchanged. The first field is the kind:
#
#   project    source dir, binary dir, is multi-config, configurations
#   setting    name, value
#   directory  binary dir, number of its parent, source dir; they are numbered from 0 in this order
#   call       command, file, number of its directory, arguments...; numbered likewise
#   mpiexec    program, count flag, preflags, postflags; for the call before it
#   value      key, text; for the call before it. An installed tree has these, and no generated file
#   built      file, target; an installed tree has one for each program of the project
#   generated  name of a file from generate.cmake
#   emulator   the list; for the call before it
#   others     a directory's add_test() names, its LABELS, its number, its TEST_INCLUDE_FILES
#   untested   number of a directory in which testing is not enabled
#   ctest      the program
#   test       name, folder, number of its directory, place; an installed tree has one for each
#              adopted test. After it come its `test-command`, its `test-targets`, and a
#              `test-property` for each property
#   end

# Appends a record of the further arguments to the variable `out`.
function(_gpu_sharding_add_record out)
  set(_text "")
  math(EXPR _last "${ARGC} - 1")
  foreach(_index RANGE 1 ${_last})
    string(LENGTH "${ARGV${_index}}" _size)
    string(APPEND _text "${_size}:${ARGV${_index}} ")
  endforeach()
  set(${out} "${${out}}${_text}\n" PARENT_SCOPE)
endfunction()

# Sets `out` to the number of a directory, recording it and those above it if they are new.
function(_gpu_sharding_directory_number out binary_dir)
  get_property(number DIRECTORY "${binary_dir}" PROPERTY _gpu_sharding_number)
  if("${number}" STREQUAL "")
    set(parent "")
    get_property(parent_source DIRECTORY "${binary_dir}" PROPERTY PARENT_DIRECTORY)
    if(parent_source)
      get_property(parent_binary DIRECTORY "${parent_source}" PROPERTY BINARY_DIR)
      _gpu_sharding_directory_number(parent "${parent_binary}")
    endif()
    # Without testing enabled, a ctest that starts there would find no test, and pass.
    get_property(finished GLOBAL PROPERTY _gpu_sharding_finished)
    if(NOT finished OR binary_dir STREQUAL CMAKE_BINARY_DIR)
      cmake_language(DEFER DIRECTORY "${binary_dir}" CALL enable_testing)
    endif()
    _gpu_sharding_next_number(number directory)
    set_property(DIRECTORY "${binary_dir}" PROPERTY _gpu_sharding_number ${number})
    set_property(GLOBAL PROPERTY _gpu_sharding_directory_${number} "${binary_dir}")
    set(record "")
    get_property(source_dir DIRECTORY "${binary_dir}" PROPERTY SOURCE_DIR)
    _gpu_sharding_add_record(record directory "${binary_dir}" "${parent}" "${source_dir}")
    set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
  endif()
  set(${out} ${number} PARENT_SCOPE)
endfunction()

# Sets `out` to 0, 1, 2, ... on successive calls with the same `counter`.
function(_gpu_sharding_next_number out counter)
  get_property(count GLOBAL PROPERTY _gpu_sharding_${counter}_count)
  math(EXPR number "0${count}")
  math(EXPR count "${number} + 1")
  set_property(GLOBAL PROPERTY _gpu_sharding_${counter}_count ${count})
  set(${out} ${number} PARENT_SCOPE)
endfunction()

# Sets `record` to the record of the calling function's call, which has `count` arguments.
# This is a macro because only ARGV0, ARGV1, ... hold the arguments intact: passing them on as a
# list would split them at `;` and merge them after an unbalanced `[`.
macro(_gpu_sharding_call_record command count directory)
  set(record "")
  _gpu_sharding_add_record(record call ${command} "${CMAKE_CURRENT_LIST_FILE}" ${directory})
  string(REGEX REPLACE "\n$" "" record "${record}")
  set(index 0)
  while(index LESS ${count})
    string(LENGTH "${ARGV${index}}" size)
    string(APPEND record "${size}:${ARGV${index}} ")
    math(EXPR index "${index} + 1")
  endwhile()
  string(APPEND record "\n")
endmacro()

# Sets `out` to what follows `keyword` among the calling function's `count` arguments, before any
# VALUES; else to nothing.
macro(_gpu_sharding_value_after out keyword count)
  set(${out} "")
  set(index 0)
  set(next 1)
  while(next LESS ${count} AND NOT ARGV${index} STREQUAL "VALUES")
    if(ARGV${index} STREQUAL "${keyword}")
      set(${out} "${ARGV${next}}")
      break()
    endif()
    set(index ${next})
    math(EXPR next "${next} + 1")
  endwhile()
endmacro()

# Adds the calling function's call to the manifest, and sets `call` to its number.
macro(_gpu_sharding_record command count)
  get_property(finished GLOBAL PROPERTY _gpu_sharding_finished)
  if(finished)
    message(FATAL_ERROR "gpu_sharding_${command}() was deferred until after the plan was made.")
  endif()
  _gpu_sharding_directory_number(directory "${CMAKE_CURRENT_BINARY_DIR}")
  _gpu_sharding_call_record(${command} ${count} ${directory})
  set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
  _gpu_sharding_next_number(call call)
endmacro()
