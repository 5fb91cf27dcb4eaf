include("${CMAKE_CURRENT_LIST_DIR}/detail/harness.cmake")

#[=======================================================================[.rst:
gpu_sharding_add_gtests
-----------------------

Declares a matrix whose cases a GoogleTest program lists when ctest starts.

.. code-block:: cmake

  gpu_sharding_add_gtests(<name> TARGET <target> [BATCH <n>] [EXTRA_ARGS <arg>...] [<option>...])

Its parameters are ``suite``, ``name``, ``type_param`` and ``value_param``, and every rule works on
them. ``BATCH`` is the most cases in one process, and 1 by default.
#]=======================================================================]
function(gpu_sharding_add_gtests)
  _gpu_sharding_add_harness_tests(add_gtests ${ARGC})
endfunction()
