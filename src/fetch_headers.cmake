# Sets `out` to the include folder of an installed copy of `header` that is of version `oldest` or
# newer, or to nothing. It looks on this machine even in a cross build, as headers suit any target.
function(gpu_sharding_installed_headers out header oldest)
  # Like find_package, it takes each folder on PATH for part of an install prefix.
  string(REPLACE ":" ";" prefixes "$ENV{PATH}")
  list(TRANSFORM prefixes REPLACE "/s?bin/?$" "/include")
  find_path(folder "${header}" HINTS ${prefixes} PATHS /usr/local/include /usr/include
            PATH_SUFFIXES ${ARGN} NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(folder AND oldest)
    file(STRINGS "${folder}/${header}" line REGEX "(version |VERSION \")[0-9]" LIMIT_COUNT 1)
    string(REGEX MATCH "[0-9]+\\.[0-9]+" version "${line}")
    if(version VERSION_LESS oldest)
      set(folder "")
    endif()
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

# Downloads and unpacks the archive at `url` into `root`, or stops and says what to install.
function(gpu_sharding_download_headers target root url sha256 packages)
  set(archive "${root}/${sha256}.archive")
  message(STATUS "Downloading ${url}")
  file(DOWNLOAD "${url}" "${archive}" STATUS status INACTIVITY_TIMEOUT 20 TLS_VERIFY ON)
  list(GET status 1 reason)
  set(hash "")
  if(status MATCHES "^0;")
    file(SHA256 "${archive}" hash)
    set(reason "its SHA-256 is ${hash}, not ${sha256}")
  endif()
  if(NOT hash STREQUAL sha256)
    message(FATAL_ERROR " ${target} is not installed, and ${url} cannot be used: ${reason}\n"
                        " Install the package ${packages}, and configure again.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${root}")
endfunction()

# Adds `target` for a header-only library: the installed one, or else a pinned download.
#
#   HEADER    One of its headers, as <folder>/<file>. It states the version if OLDEST is given.
#   OLDEST    The oldest version that will do.
#   SUFFIX    A subfolder of the include folder in which some systems put <folder>.
#   URL       The archive to download, whose hash must be SHA256.
#   FOLDER    The include folder within that archive.
#   PACKAGES  What to tell the user to install if the download fails.
function(gpu_sharding_fetch_headers target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;OLDEST;SUFFIX;URL;SHA256;FOLDER;PACKAGES" "")
  gpu_sharding_installed_headers(found "${arg_HEADER}" "${arg_OLDEST}" ${arg_SUFFIX})
  if(NOT found)
    set(root "${CMAKE_CURRENT_BINARY_DIR}/downloads")
    set(found "${root}/${arg_FOLDER}")
    if(NOT EXISTS "${found}/${arg_HEADER}")
      gpu_sharding_download_headers(${target} "${root}" "${arg_URL}" ${arg_SHA256}
                                    "${arg_PACKAGES}")
    endif()
  endif()

  # Only the library's folder is copied, because a compiler with a C library of its own must not
  # see the rest of this machine's headers.
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/headers")
  get_filename_component(library "${arg_HEADER}" DIRECTORY)
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${found}/${library}")
  file(GLOB_RECURSE headers RELATIVE "${found}" FOLLOW_SYMLINKS "${pattern}/*")
  foreach(header IN LISTS headers)
    configure_file("${found}/${header}" "${copy}/${header}" COPYONLY)
  endforeach()
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${copy}")
endfunction()
