# This file shortens the build that a user's first configure waits for. Its flags are -O1.
#
# A third of the compiler's time for a layer goes to headers and templates that the other layers
# have too. So the layers' libraries are not built, and their sources are compiled in five units:
#
#   main    The entry points, which stay apart from the layers' names.
#   common  The launcher and the layers that it or the probe uses. Both programs link them.
#   busy    The layers that run for each of a million cases.
#   calm    All other layers, which are optimised less.
#   probe   The code that loads drivers, which the static program must not contain.
#
# Two files of one unit must therefore not define the same name, even in anonymous namespaces.
set(busy base device settings job journal expr plan ctest)
list(TRANSFORM busy PREPEND gpu_sharding_)

# Sets `out` to the further arguments, which are targets, and all that they link, the nearest first.
function(gpu_sharding_linked_targets out)
  set(found "")
  set(pending ${ARGN})
  while(pending)
    list(POP_FRONT pending next)
    if(TARGET ${next} AND NOT next IN_LIST found)
      list(APPEND found ${next})
      get_property(links TARGET ${next} PROPERTY LINK_LIBRARIES)
      list(APPEND pending ${links})
    endif()
  endwhile()
  set(${out} ${found} PARENT_SCOPE)
endfunction()

# Adds the sources of `layer` to `unit`, or to the unit that suits them better, with the libraries
# from outside the project that they need.
function(gpu_sharding_move_sources layer unit)
  get_property(sources TARGET ${layer} PROPERTY SOURCES)
  foreach(source IN LISTS sources)
    set_property(SOURCE "${source}" PROPERTY SKIP_UNITY_BUILD_INCLUSION OFF)
    if(source MATCHES "^probe/(cache|detect)\\.cpp$")
      target_sources(unit_calm PRIVATE "${source}")
    elseif(source MATCHES "^(probe/|os/library\\.cpp$)")
      target_sources(unit_probe PRIVATE "${source}")
    else()
      target_sources(unit_${unit} PRIVATE "${source}")
    endif()
  endforeach()
  get_property(links TARGET ${layer} PROPERTY LINK_LIBRARIES)
  list(FILTER links EXCLUDE REGEX "^gpu_sharding_")
  target_link_libraries(unit_${unit} PRIVATE ${links})
endfunction()

get_directory_property(layers BUILDSYSTEM_TARGETS)
# The launcher's code lies together at the start, so that each case maps few pages of the program.
gpu_sharding_linked_targets(common gpu_sharding_launch gpu-sharding-probe)
list(PREPEND layers ${common})
list(REMOVE_DUPLICATES layers)
list(FILTER layers INCLUDE REGEX "^gpu_sharding_")
list(REMOVE_ITEM layers gpu_sharding_options gpu_sharding_command_line)

foreach(unit main common busy calm probe)
  add_library(unit_${unit} OBJECT)
  target_link_libraries(unit_${unit} PRIVATE gpu_sharding_options)
endforeach()
target_compile_options(unit_calm PRIVATE -Og)
target_compile_options(unit_probe PRIVATE -Og)
# This moves the code that handles exceptions out of the launcher's pages.
target_compile_options(unit_common PRIVATE $<$<CXX_COMPILER_ID:GNU>:-freorder-blocks-and-partition>)

foreach(layer IN LISTS layers)
  set_target_properties(${layer} PROPERTIES EXCLUDE_FROM_ALL ON)
  if(layer IN_LIST common)
    gpu_sharding_move_sources(${layer} common)
  elseif(layer IN_LIST busy)
    gpu_sharding_move_sources(${layer} busy)
  else()
    gpu_sharding_move_sources(${layer} calm)
  endif()
endforeach()
gpu_sharding_move_sources(gpu-sharding main)
gpu_sharding_move_sources(gpu-sharding-probe probe)

set_property(TARGET gpu_sharding_command_line PROPERTY INTERFACE_LINK_LIBRARIES "")
set_property(TARGET gpu_sharding_command_line PROPERTY LINK_LIBRARIES gpu_sharding_options
                                                       CLI11::CLI11)
# The linker keeps the first copy of a template, so the better optimised units come first.
set_property(TARGET gpu-sharding PROPERTY LINK_LIBRARIES unit_main unit_common unit_busy unit_calm
                                          gpu_sharding_command_line)
set_property(TARGET gpu-sharding-probe PROPERTY LINK_LIBRARIES unit_common unit_probe)
set_target_properties(gpu-sharding gpu-sharding-probe PROPERTIES SOURCES "" LINKER_LANGUAGE CXX)
