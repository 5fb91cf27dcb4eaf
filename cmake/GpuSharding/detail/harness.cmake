# Records the calling function's call, which has `count` arguments and declares the matrix of a test
# framework. It is a macro for the reason that record.cmake gives.
macro(_gpu_sharding_add_harness_tests command count)
  _gpu_sharding_record(${command} ${count})
  _gpu_sharding_request_values(${call} ${count})
  _gpu_sharding_value_after(target TARGET ${count})
  if(TARGET "${target}")
    get_target_property(type "${target}" TYPE)
  endif()
  if(NOT target STREQUAL "" AND (NOT TARGET "${target}" OR NOT type STREQUAL "EXECUTABLE"))
    # In a macro, a literal reference to ARGV0 would be the macro's own first argument.
    set(first ARGV0)
    message(FATAL_ERROR "gpu_sharding_${command}(${${first}}): '${target}' is not an executable "
                        "target. Check its name, and add it before this call.")
  endif()
  _gpu_sharding_request_target(${call} "${target}")
endmacro()
