# The two programs. This is a project of its own, because include(GpuSharding) builds it alone.
cmake_minimum_required(VERSION 3.22)
project(GpuShardingPrograms VERSION 0.1.0 LANGUAGES CXX)

include(CheckLinkerFlag)
include(libraries.cmake)

add_library(gpu_sharding_options INTERFACE)
target_compile_features(gpu_sharding_options INTERFACE cxx_std_17)
target_include_directories(gpu_sharding_options INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(gpu_sharding_options INTERFACE GPU_SHARDING_VERSION="${PROJECT_VERSION}")
# A fused multiply-add rounds differently, and the plan must be the same on every machine.
target_compile_options(gpu_sharding_options INTERFACE -ffp-contract=off)

# Each line of layers.txt gives a layer, its sources_<layer> and the layers that it uses_<layer>.
file(STRINGS layers.txt lines REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS layers.txt)
set(layers "")
foreach(line IN LISTS lines)
  string(REGEX MATCHALL "[a-z]+" names "${line}")
  list(POP_FRONT names layer)
  list(APPEND layers ${layer})
  set(uses_${layer} ${names})
  file(GLOB_RECURSE sources_${layer} CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
       ${layer}/*.cpp)
  list(FILTER sources_${layer} EXCLUDE REGEX "/(main|run|command_line/parse)\\.cpp$")
endforeach()

# Sets `out` to the content of the further arguments, files that become part of the program.
function(gpu_sharding_read_files out)
  set(text "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} content)
    string(APPEND text "${content}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

gpu_sharding_read_files(datasheets device/datasheets.json)
configure_file(device/built_in.cpp.in built_in_datasheets.cpp @ONLY)
list(APPEND sources_device "${CMAKE_CURRENT_BINARY_DIR}/built_in_datasheets.cpp")

set(scripts data.js widgets.js view.js search.js details.js cases.js grid.js timeline.js verdict.js
            page.js)
list(TRANSFORM scripts PREPEND report/page/)
gpu_sharding_read_files(script ${scripts})
gpu_sharding_read_files(style report/page/page.css)
gpu_sharding_read_files(page report/page/page.html)
string(CONFIGURE "${page}" page @ONLY)
configure_file(report/page/page.cpp.in page.cpp @ONLY)
list(APPEND sources_report "${CMAKE_CURRENT_BINARY_DIR}/page.cpp")

# The launcher starts once for each case. Its layers are linked first, so that its code lies
# together and it touches few pages.
set(launcher_layers launch harness keys journal job settings device os base)
# The static program must not get the code that loads drivers. That is `driver_loader`, and all of
# the layer `probe` but the files that start the probe and cache its answer.
set(driver_loader os/library.cpp)
set(probe_callers probe/cache.cpp probe/detect.cpp)
set(base_libraries nlohmann_json::nlohmann_json utf8cpp::utf8cpp)

# Optimising CLI11 would add seconds to the first configure, and gain nothing. It is linked after
# the layers, or its slow copies of the standard library's templates would replace theirs.
add_library(gpu_sharding_command_line STATIC cli/command_line/parse.cpp)
target_link_libraries(gpu_sharding_command_line PRIVATE gpu_sharding_options CLI11::CLI11)
target_compile_options(gpu_sharding_command_line PRIVATE -O0)

add_executable(gpu-sharding cli/main.cpp cli/run.cpp)
add_executable(gpu-sharding-probe probe/main.cpp)
if(CMAKE_BUILD_TYPE STREQUAL "Quick")
  include(quick_build.cmake)
else()
  include(layered_build.cmake)
endif()
target_link_libraries(gpu-sharding PRIVATE gpu_sharding_command_line)
target_link_options(gpu-sharding PRIVATE LINKER:--gc-sections)
set_target_properties(gpu-sharding gpu-sharding-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                                 "${CMAKE_BINARY_DIR}/bin")

# Loading shared libraries would be most of the launcher's time.
check_linker_flag(CXX -static GPU_SHARDING_HAS_STATIC_LIBC)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" GPU_SHARDING_HAS_STATIC_RUNTIME)
if(GPU_SHARDING_HAS_STATIC_RUNTIME AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(gpu-sharding PRIVATE -static-libstdc++ -static-libgcc
                      $<$<BOOL:${GPU_SHARDING_HAS_STATIC_LIBC}>:-static>)
  # An installed tree's probe may land on a machine with an older C++ library. The drivers that it
  # loads must not see this copy.
  target_link_options(gpu-sharding-probe PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--exclude-libs,ALL)
endif()
