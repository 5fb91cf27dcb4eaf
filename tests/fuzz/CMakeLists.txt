add_library(fuzz_targets STATIC targets.cpp launcher_targets.cpp)
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC gpu_sharding_report gpu_sharding_discover
                                          gpu_sharding_launch)

# Only the fuzz preset can link these; the others compile them, for the warnings and the linters.
foreach(target expressions values architectures tables manifests listings results patterns
               googletest catch2)
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz_${target} entry.cpp)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${target} OBJECT entry.cpp)
  endif()
  target_compile_definitions(fuzz_${target} PRIVATE FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE fuzz_targets)
endforeach()
