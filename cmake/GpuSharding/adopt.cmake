#[=======================================================================[.rst:
gpu_sharding_adopt
------------------

Declares a matrix whose cases are the project's own CTest tests, in a directory and below it.

.. code-block:: cmake

  gpu_sharding_adopt(<name> [DIRECTORY <dir>] [MATCHING <regex>] [EXCEPT <regex>] [<option>...])

The tests are found when ctest starts, so the call can come before or after them. Each keeps its
name, its properties and its verdict. The parameters are ``name``, ``directory``, ``program`` and
``labels``.
#]=======================================================================]
function(gpu_sharding_adopt)
  _gpu_sharding_record(adopt ${ARGC})
  _gpu_sharding_request_values(${call} ${ARGC})
  set_property(GLOBAL PROPERTY _gpu_sharding_adopts TRUE)
  if(CMAKE_CROSSCOMPILING)
    set(record "")
    _gpu_sharding_add_record(record emulator "${CMAKE_CROSSCOMPILING_EMULATOR}")
    set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
  endif()
endfunction()
