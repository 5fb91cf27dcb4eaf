# A bundle is a folder with the two programs and contents.txt, which holds their hashes and that of
# the sources that they were built from. The release archive has a bundle as a folder, and the cache
# keeps each as a zip file.

# Sets `out` to the files below `root` that decide what the programs are: their sources, and the
# script that builds them.
function(_gpu_sharding_source_files out root)
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${root}")
  file(GLOB_RECURSE files RELATIVE "${root}" "${pattern}/src/*")
  list(FILTER files EXCLUDE REGEX "/\\.|~$") # Editors and file managers leave these behind.
  set(${out} ${files} cmake/GpuSharding/detail/build_programs.cmake PARENT_SCOPE)
endfunction()

# Sets `out` to a hash of those files.
function(_gpu_sharding_hash_sources out root)
  _gpu_sharding_source_files(files "${root}")
  set(hashes "")
  foreach(file IN LISTS files)
    file(SHA1 "${root}/${file}" hash)
    string(APPEND hashes "${file} ${hash}\n")
  endforeach()
  string(SHA1 hash "${hashes}")
  set(${out} ${hash} PARENT_SCOPE)
endfunction()

# Copies those files to `copy`, and stops unless they still have the hash `sources`. A build of the
# copy matches that hash even if someone edits the sources meanwhile.
function(_gpu_sharding_copy_sources root copy sources)
  _gpu_sharding_source_files(files "${root}")
  foreach(file IN LISTS files)
    get_filename_component(folder "${copy}/${file}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    file(COPY_FILE "${root}/${file}" "${copy}/${file}")
  endforeach()
  _gpu_sharding_hash_sources(copied "${copy}")
  if(NOT copied STREQUAL sources)
    message(FATAL_ERROR "GpuSharding's sources in ${root} have just changed. Configure again.")
  endif()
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

# Sets `fault` to why the bundle in the folder `copy` cannot be used, or to nothing.
function(_gpu_sharding_check_bundle fault copy sources machine)
  foreach(name gpu-sharding gpu-sharding-probe contents.txt)
    if(NOT EXISTS "${copy}/${name}")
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

  if(machine STREQUAL "host")
    foreach(name gpu-sharding gpu-sharding-probe)
      execute_process(COMMAND "${copy}/${name}" --help RESULT_VARIABLE result OUTPUT_QUIET
                      ERROR_VARIABLE said)
      if(NOT result EQUAL 0)
        string(STRIP "${name} does not run on this machine (${result}). ${said}" reason)
        set(${fault} "${reason}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endif()
  set(${fault} "" PARENT_SCOPE)
endfunction()

# Puts the bundle's programs into `destination` if they are whole, match `sources` and, if they are
# for the host, run here. Sets `fault` to why they do not, or to nothing.
function(_gpu_sharding_take_bundle fault bundle destination sources machine)
  set(copy "${destination}.new")
  file(REMOVE_RECURSE "${copy}")
  file(MAKE_DIRECTORY "${copy}")
  # A copy is what gets checked, because another process may replace or delete the bundle meanwhile.
  if(IS_DIRECTORY "${bundle}")
    set(copying copy_directory "${bundle}" .)
  else()
    # In the C locale, CMake cannot unzip a file whose path is not ASCII.
    file(COPY_FILE "${bundle}" "${copy}/bundle.zip" RESULT ignored)
    set(copying tar xf bundle.zip)
  endif()
  execute_process(COMMAND "${CMAKE_COMMAND}" -E ${copying} WORKING_DIRECTORY "${copy}" OUTPUT_QUIET
                  ERROR_QUIET)
  _gpu_sharding_check_bundle(reason "${copy}" ${sources} ${machine})
  if(NOT reason)
    file(MAKE_DIRECTORY "${destination}")
    foreach(name gpu-sharding gpu-sharding-probe)
      file(RENAME "${copy}/${name}" "${destination}/${name}")
    endforeach()
  endif()
  file(REMOVE_RECURSE "${copy}")
  set(${fault} "${reason}" PARENT_SCOPE)
endfunction()
