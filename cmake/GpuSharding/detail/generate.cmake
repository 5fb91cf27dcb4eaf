# Generator expressions and target names have values only in CMake's generate step, and only in
# the directory that can see the targets. Each directory therefore generates a file, for each
# configuration, of entries `<call> US <key> US <value> RS`, where US and RS are the ASCII
# separators. The key is an argument's number, `target`, `emulator`, `variant <target>` or
# `file <target>`.

# Asks for the value of `expression`, as `key` of call number `call`.
function(_gpu_sharding_request_value call key expression)
  get_property(pending DIRECTORY PROPERTY _gpu_sharding_requests SET)
  if(NOT pending)
    cmake_language(DEFER CALL _gpu_sharding_generate_values)
  endif()
  string(ASCII 31 unit)
  string(ASCII 30 end)
  set_property(DIRECTORY APPEND_STRING PROPERTY _gpu_sharding_requests
                                                "${call}${unit}${key}${unit}${expression}${end}")
endfunction()

# Asks for the file of `name`, if that turns out to be an executable target.
function(_gpu_sharding_request_target call name)
  if(name MATCHES "^[A-Za-z0-9_.:+-]+$")
    set(is_executable "$<STREQUAL:$<TARGET_PROPERTY:${name},TYPE>,EXECUTABLE>")
    _gpu_sharding_request_value(
      ${call} target "$<$<TARGET_EXISTS:${name}>:$<${is_executable}:$<TARGET_FILE:${name}>>>")
    _gpu_sharding_request_emulator(${call} ${name})
  endif()
endfunction()

# In a cross build, asks for the emulator of `name`, if that turns out to be a target.
function(_gpu_sharding_request_emulator call name)
  if(CMAKE_CROSSCOMPILING)
    set(emulator "$<GENEX_EVAL:$<TARGET_PROPERTY:${name},CROSSCOMPILING_EMULATOR>>")
    _gpu_sharding_request_value(${call} emulator "$<$<TARGET_EXISTS:${name}>:${emulator}>")
  endif()
endfunction()

# Asks for the values that the calling function's `count` arguments need. See record.cmake for why
# this is a macro.
macro(_gpu_sharding_request_values call count)
  set(previous "")
  set(index 0)
  while(index LESS ${count})
    set(argument "${ARGV${index}}")
    if(argument MATCHES "[$]<.*>")
      _gpu_sharding_request_value(${call} ${index} "${argument}")
    elseif(previous STREQUAL "COMMAND")
      _gpu_sharding_request_target(${call} "${argument}")
    elseif(argument STREQUAL "MPI" AND MPIEXEC_EXECUTABLE)
      set(record "")
      _gpu_sharding_add_record(record mpiexec "${MPIEXEC_EXECUTABLE}" "${MPIEXEC_NUMPROC_FLAG}"
                               "${MPIEXEC_PREFLAGS}" "${MPIEXEC_POSTFLAGS}")
      set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
    endif()
    set(previous "${argument}")
    math(EXPR index "${index} + 1")
  endwhile()
endmacro()

# Asks for the file of every target that a test may run.
function(_gpu_sharding_request_all_files)
  get_property(has_calls GLOBAL PROPERTY _gpu_sharding_call_count SET)
  if(NOT has_calls)
    return()
  endif()
  _gpu_sharding_targets_below(targets "${CMAKE_BINARY_DIR}" "EXECUTABLE|MODULE_LIBRARY")
  # This keeps the first request from deferring a call that would come too late.
  set_property(DIRECTORY PROPERTY _gpu_sharding_requests "")
  foreach(target IN LISTS targets)
    _gpu_sharding_request_value(0 "file ${target}" "$<TARGET_FILE:${target}>")
  endforeach()
  if(NOT targets STREQUAL "")
    _gpu_sharding_generate_values()
  endif()
endfunction()

# Has CMake generate the current directory's requests.
function(_gpu_sharding_generate_values)
  get_property(requests DIRECTORY PROPERTY _gpu_sharding_requests)
  set_property(DIRECTORY PROPERTY _gpu_sharding_requests)
  string(SHA1 name "${requests}")
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/gpu-sharding/generated/${name}-$<LOWER_CASE:$<CONFIG>>"
       CONTENT "${requests}")
  set(record "")
  _gpu_sharding_add_record(record generated ${name})
  set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
endfunction()
