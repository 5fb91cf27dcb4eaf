# `cmake --install` and `cpack`. The module finds the programs by their place relative to its own.
include(CMakePackageConfigHelpers)

set(home share/GpuSharding)
set(version_file "${CMAKE_CURRENT_BINARY_DIR}/GpuShardingConfigVersion.cmake")
write_basic_package_version_file("${version_file}" VERSION ${GPU_SHARDING_VERSION}
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(PROGRAMS $<TARGET_FILE:gpu-sharding> $<TARGET_FILE:gpu-sharding-probe> DESTINATION bin)
install(FILES GpuShardingConfig.cmake "${version_file}" DESTINATION ${home}/cmake)
# A cross build makes the target's programs from the sources.
install(DIRECTORY ../cmake ../src DESTINATION ${home})
# This copy is for programs that are built without CMake.
install(DIRECTORY ../cmake/GpuSharding/include/gpu_sharding DESTINATION include)
install(DIRECTORY ../docs DESTINATION share/doc/gpu-sharding)
install(FILES ../README.md ../LICENSE DESTINATION share/doc/gpu-sharding)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME gpu-sharding)
set(CPACK_PACKAGE_VERSION ${GPU_SHARDING_VERSION})
set(CPACK_PACKAGE_VENDOR "The GpuSharding developers")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU test matrices for CMake and CTest")
set(CPACK_PACKAGE_DESCRIPTION "Runs tests by level, architecture and shard, and loses none.")
set(CPACK_PACKAGE_FILE_NAME gpu-sharding-${GPU_SHARDING_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22)")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
