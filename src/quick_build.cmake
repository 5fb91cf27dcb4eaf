# This file shortens the build that a user's first configure waits for. Its flags are -O1.
#
# A third of the compiler's time for a layer goes to headers and templates that the other layers
# have too. So the layers are compiled together, as four unity files. Two sources of one such file
# must not define the same name, even in anonymous namespaces.

# Compiles the layers that the further arguments name as the object library <unit>_unit.
function(gpu_sharding_add_unit unit)
  add_library(${unit}_unit OBJECT)
  target_link_libraries(${unit}_unit PUBLIC gpu_sharding_options)
  foreach(layer IN LISTS ARGN)
    target_sources(${unit}_unit PRIVATE ${sources_${layer}})
  endforeach()
endfunction()

# These passes of GCC take a fifth of its time, and make planning only about 5% faster.
set(costly_passes
    branch-count-reg compare-elim cprop-registers dse forward-propagate if-conversion2 ipa-profile
    ipa-reference move-loop-invariants split-wide-types ssa-backprop thread-jumps tree-bit-ccp
    tree-builtin-call-dce tree-copy-prop tree-dominator-opts tree-dse tree-loop-optimize
    tree-phiprop tree-pta tree-reassoc tree-sink tree-slsr)
list(TRANSFORM costly_passes PREPEND -fno-)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(gpu_sharding_options INTERFACE ${costly_passes} -fira-region=one)
endif()

# The code that loads drivers moves out of its layers, into a unit that only the probe links.
set(sources_drivers ${sources_probe} ${driver_loader})
list(REMOVE_ITEM sources_drivers ${probe_callers})
list(REMOVE_ITEM sources_os ${driver_loader})
set(sources_probe ${probe_callers})

# The busy layers run for each of a million cases. The calm ones need less optimising.
set(busy_layers expr diagram cover plan ctest)
set(calm_layers ${layers})
list(REMOVE_ITEM calm_layers ${launcher_layers} ${busy_layers})

gpu_sharding_add_unit(launcher ${launcher_layers})
gpu_sharding_add_unit(busy ${busy_layers})
gpu_sharding_add_unit(calm ${calm_layers})
gpu_sharding_add_unit(drivers drivers)
target_link_libraries(launcher_unit PRIVATE ${base_libraries})
target_compile_options(calm_unit PRIVATE -Og)
target_compile_options(drivers_unit PRIVATE -Og)
# This moves the code that handles exceptions out of the launcher's pages.
target_compile_options(launcher_unit
                       PRIVATE $<$<CXX_COMPILER_ID:GNU>:-freorder-blocks-and-partition>)

# The linker keeps the first copy of a template, so the better optimised units come first.
target_link_libraries(gpu-sharding PRIVATE launcher_unit busy_unit calm_unit)
target_link_libraries(gpu-sharding-probe PRIVATE launcher_unit drivers_unit ${CMAKE_DL_LIBS})
