#[=======================================================================[.rst:
gpu_sharding_set
----------------

Sets options of a matrix or a group after the fact, for all cases or for some.

.. code-block:: cmake

  gpu_sharding_set(<matrix> [WHEN <expr>] <option>...)

For each option the last call wins, and labels add up.
#]=======================================================================]
function(gpu_sharding_set)
  _gpu_sharding_record(set ${ARGC})
  _gpu_sharding_request_values(${call} ${ARGC})
endfunction()
