include("${CMAKE_CURRENT_LIST_DIR}/detail/harness.cmake")

#[=======================================================================[.rst:
gpu_sharding_add_catch2
-----------------------

Declares a matrix whose cases a Catch2 program, of version 2 or 3, lists when ctest starts.

.. code-block:: cmake

  gpu_sharding_add_catch2(<name> TARGET <target> [BATCH <n>] [EXTRA_ARGS <arg>...] [<option>...])

Its parameters are ``name`` and the tuple ``tags``, and every rule works on them. ``BATCH`` is the
most cases in one process, and 1 by default.
#]=======================================================================]
function(gpu_sharding_add_catch2)
  _gpu_sharding_add_harness_tests(add_catch2 ${ARGC})
endfunction()
