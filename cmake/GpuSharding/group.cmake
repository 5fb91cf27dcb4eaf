#[=======================================================================[.rst:
gpu_sharding_group
------------------

Gives a name to the matrices whose names match, wherever they are declared.

.. code-block:: cmake

  gpu_sharding_group(<name> MATCHING <regex>)

The rule commands and ``gpu_sharding_set`` take it in place of a matrix. They can use the parameter
``matrix``, and those that all members have. A level takes its share from one pool of all members.
#]=======================================================================]
function(gpu_sharding_group)
  _gpu_sharding_record(group ${ARGC})
endfunction()
