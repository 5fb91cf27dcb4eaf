#[=======================================================================[.rst:
gpu_sharding_add_matrix
-----------------------

Declares a matrix: one case for each combination of its parameters, or one if it has none.

.. code-block:: cmake

  gpu_sharding_add_matrix(<name> [BATCH <n>] [<option>...] COMMAND <arg>...)

``{expression}`` in an argument is replaced for each case. Target names and generator expressions
work as in ``add_test``. ``docs/commands.md`` lists the options. With ``BATCH``, the program is a
worker, as ``docs/workers.md`` describes.
#]=======================================================================]
function(gpu_sharding_add_matrix)
  _gpu_sharding_record(add_matrix ${ARGC})
  _gpu_sharding_request_values(${call} ${ARGC})
endfunction()
