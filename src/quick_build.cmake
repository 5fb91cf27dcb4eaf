# What shortens the build that a user's first configure waits for. Its flags are -O1.
set(busy base expr plan ctest journal) # These run for each of a million cases.
set(calm ${all_layers})
list(REMOVE_ITEM calm ${busy})

foreach(layer IN LISTS calm)
  target_compile_options(gpu_sharding_${layer} PRIVATE -Og)
endforeach()

set(headers algorithm array cmath functional map memory optional set string variant vector)
list(TRANSFORM headers REPLACE ".+" "<\\0>")
target_precompile_headers(gpu_sharding_base PRIVATE ${headers})
list(REMOVE_ITEM busy base)
foreach(layer IN LISTS busy calm)
  target_precompile_headers(gpu_sharding_${layer} REUSE_FROM gpu_sharding_base)
endforeach()
