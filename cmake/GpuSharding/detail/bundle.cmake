# A bundle is a folder with the two programs and contents.txt, which holds their hashes and that of
# the sources that they were built from. The cache and the release archive both keep bundles.

# Sets `out` to a hash of the sources below `root`, and of the way in which they are built.
function(_gpu_sharding_hash_sources out root)
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${root}")
  file(GLOB_RECURSE files RELATIVE "${root}" "${pattern}/src/*")
  set(hashes "")
  foreach(file IN LISTS files ITEMS cmake/GpuSharding/detail/build_programs.cmake)
    file(SHA1 "${root}/${file}" hash)
    string(APPEND hashes "${file} ${hash}\n")
  endforeach()
  string(SHA1 hash "${hashes}")
  set(${out} ${hash} PARENT_SCOPE)
endfunction()

# Sets `out` to the place of the bundle for this processor in the release archive at `root`.
function(_gpu_sharding_release_bundle out root)
  cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
  set(${out} "${root}/programs/${processor}" PARENT_SCOPE)
endfunction()

# Sets `out` to the text of contents.txt for the programs in `folder`.
function(_gpu_sharding_bundle_contents out folder sources)
  set(contents "sources ${sources}\n")
  foreach(name gpu-sharding gpu-sharding-probe)
    file(SHA1 "${folder}/${name}" hash)
    string(APPEND contents "${name} ${hash}\n")
  endforeach()
  set(${out} "${contents}" PARENT_SCOPE)
endfunction()

# Makes a bundle of the programs in `folder`, which were built from sources with the hash `sources`.
function(_gpu_sharding_seal_bundle folder sources)
  _gpu_sharding_bundle_contents(contents "${folder}" ${sources})
  file(WRITE "${folder}/contents.txt" "${contents}")
endfunction()

# Copies the two programs from `folder` to `destination`.
function(_gpu_sharding_copy_programs folder destination)
  file(MAKE_DIRECTORY "${destination}")
  foreach(name gpu-sharding gpu-sharding-probe)
    if(NOT EXISTS "${folder}/${name}")
      message(FATAL_ERROR "${folder} does not hold the program ${name}.")
    endif()
    # Renaming, unlike copying over it, works while an older one is running.
    file(COPY_FILE "${folder}/${name}" "${destination}/${name}.new")
    file(RENAME "${destination}/${name}.new" "${destination}/${name}")
  endforeach()
endfunction()

# Copies the bundle to the new folder `copy`. Sets `fault` to why it cannot be used, or to nothing.
# The copy is what gets checked, because another process may replace or delete the bundle meanwhile.
function(_gpu_sharding_copy_bundle fault bundle copy sources machine)
  file(MAKE_DIRECTORY "${copy}")
  foreach(name gpu-sharding gpu-sharding-probe contents.txt)
    file(COPY_FILE "${bundle}/${name}" "${copy}/${name}" RESULT result)
    if(NOT result EQUAL 0 OR IS_DIRECTORY "${copy}/${name}")
      set(${fault} "${name} is missing or cannot be read" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  file(READ "${copy}/contents.txt" stated)
  _gpu_sharding_bundle_contents(actual "${copy}" ${sources})
  if(NOT stated STREQUAL actual)
    set(${fault} "they or their sources have changed since they were built" PARENT_SCOPE)
    return()
  endif()

  foreach(name gpu-sharding gpu-sharding-probe)
    # The caches of some CI services do not keep permissions.
    file(CHMOD "${copy}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
         GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    if(machine STREQUAL "host")
      execute_process(COMMAND "${copy}/${name}" --help RESULT_VARIABLE result OUTPUT_QUIET
                      ERROR_VARIABLE said)
      if(NOT result EQUAL 0)
        string(STRIP "${name} does not run on this machine (${result}). ${said}" reason)
        set(${fault} "${reason}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  set(${fault} "" PARENT_SCOPE)
endfunction()

# Puts the bundle's programs into `destination` if they are whole, match `sources` and, if they are
# for the host, run here. Sets `fault` to why they do not, or to nothing.
function(_gpu_sharding_take_bundle fault bundle destination sources machine)
  set(copy "${destination}.new")
  file(REMOVE_RECURSE "${copy}")
  _gpu_sharding_copy_bundle(reason "${bundle}" "${copy}" ${sources} ${machine})
  if(NOT reason)
    file(MAKE_DIRECTORY "${destination}")
    foreach(name gpu-sharding gpu-sharding-probe)
      file(RENAME "${copy}/${name}" "${destination}/${name}")
    endforeach()
  endif()
  file(REMOVE_RECURSE "${copy}")
  set(${fault} "${reason}" PARENT_SCOPE)
endfunction()
