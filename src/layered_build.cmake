# This builds each layer as the library gpu_sharding_<layer>, and links the programs from them.
foreach(layer IN LISTS layers)
  list(TRANSFORM uses_${layer} PREPEND gpu_sharding_)
  add_library(gpu_sharding_${layer} STATIC ${sources_${layer}})
  target_link_libraries(gpu_sharding_${layer} PUBLIC gpu_sharding_options ${uses_${layer}})
endforeach()
target_link_libraries(gpu_sharding_base PRIVATE ${base_libraries})
target_link_libraries(gpu_sharding_os PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(gpu_sharding_command_line PRIVATE gpu_sharding_os)

# In a unity build these files stay apart, so that the linker can take or leave each.
set_source_files_properties(${driver_loader} ${probe_callers}
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

list(TRANSFORM launcher_layers PREPEND gpu_sharding_)
target_link_libraries(gpu-sharding PRIVATE ${launcher_layers} gpu_sharding_cli)
target_link_libraries(gpu-sharding-probe PRIVATE gpu_sharding_probe)
