# Finishes after the top directory's other deferred calls, which may still declare things.
function(_gpu_sharding_finish_last waits)
  cmake_language(DEFER GET_CALL_IDS others)
  # The limit ends the contest with another module that also wants to be last.
  if(NOT others STREQUAL "" AND waits LESS 10)
    math(EXPR waits "${waits} + 1")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _gpu_sharding_finish_last ${waits})")
  else()
    _gpu_sharding_finish()
  endif()
endfunction()

# Writes the manifest, has it checked and summarised, and hooks into CTest.
function(_gpu_sharding_finish)
  set_property(GLOBAL PROPERTY _gpu_sharding_finished TRUE)
  _gpu_sharding_directory_number(top "${CMAKE_BINARY_DIR}")
  _gpu_sharding_record_others("${CMAKE_BINARY_DIR}")
  _gpu_sharding_request_all_files()
  get_property(records GLOBAL PROPERTY _gpu_sharding_records)
  _gpu_sharding_add_record(records ctest "${CMAKE_CTEST_COMMAND}")
  _gpu_sharding_run_tool(summary configure "${CMAKE_BINARY_DIR}/gpu-sharding/manifest" "${records}")
  cmake_language(EVAL CODE "${summary}")

  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/closing.cmake"
                 "${CMAKE_BINARY_DIR}/gpu-sharding/ctest/closing.cmake" COPYONLY
                 NO_SOURCE_PERMISSIONS)
  get_property(count GLOBAL PROPERTY _gpu_sharding_directory_count)
  math(EXPR last "${count} - 1")
  foreach(number RANGE ${last})
    get_property(binary_dir GLOBAL PROPERTY _gpu_sharding_directory_${number})
    _gpu_sharding_hook_directory("${binary_dir}" ${number})
    _gpu_sharding_hook_closing_check("${binary_dir}")
  endforeach()

  get_property(installs GLOBAL PROPERTY _gpu_sharding_installs)
  if(installs)
    _gpu_sharding_make_targets_movable("${CMAKE_BINARY_DIR}")
  endif()
endfunction()

# Records the plain tests and the labels of a directory and those below it, which could clash with
# our names and levels. If the project adopts tests, every directory that may have some gets a
# number, and so a hook.
function(_gpu_sharding_record_others directory)
  get_property(tests DIRECTORY "${directory}" PROPERTY TESTS)
  get_property(labels DIRECTORY "${directory}" PROPERTY LABELS)
  get_property(script DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILE)
  get_property(scripts DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
  get_property(adopts GLOBAL PROPERTY _gpu_sharding_adopts SET)
  get_property(number DIRECTORY "${directory}" PROPERTY _gpu_sharding_number)
  if("${number}" STREQUAL "")
    set(labels "")
  endif()
  if(adopts AND NOT "${tests}${script}${scripts}" STREQUAL "")
    get_property(binary_dir DIRECTORY "${directory}" PROPERTY BINARY_DIR)
    _gpu_sharding_directory_number(number "${binary_dir}")
  endif()
  set(record "")
  _gpu_sharding_add_record(record others "${tests}" "${labels}" "${number}" "${script}${scripts}")
  set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _gpu_sharding_record_others("${child}")
  endforeach()

  # A directory below this one may have given it a number. The top gets its testing last of all.
  get_property(number DIRECTORY "${directory}" PROPERTY _gpu_sharding_number)
  get_directory_property(testing DIRECTORY "${directory}" DEFINITION CMAKE_TESTING_ENABLED)
  if(number AND NOT testing)
    set(record "")
    _gpu_sharding_add_record(record untested "${number}")
    set_property(GLOBAL APPEND_STRING PROPERTY _gpu_sharding_records "${record}")
  endif()
endfunction()

# Makes a ctest that starts in `binary_dir` ask for the plan. The script comes before all others, so
# that the numbers of our tests are known.
function(_gpu_sharding_hook_directory binary_dir number)
  set(script "${CMAKE_BINARY_DIR}/gpu-sharding/ctest/${number}.cmake")
  file(RELATIVE_PATH relative "${CMAKE_BINARY_DIR}" "${binary_dir}")
  _gpu_sharding_escape(DIRECTORY "${relative}")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ctest.cmake.in" "${script}" @ONLY
                 NO_SOURCE_PERMISSIONS)

  _gpu_sharding_include_first("${binary_dir}" "${script}")
endfunction()

# Makes a ctest that starts in `binary_dir` run the closing check, by a last line in the file from
# which it reads its customisations. A file that may be the project's source is left alone, and the
# check then runs as a test.
function(_gpu_sharding_hook_closing_check binary_dir)
  set(custom "${binary_dir}/CTestCustom.cmake")
  if(NOT EXISTS "${custom}" AND EXISTS "${binary_dir}/CTestCustom.ctest")
    set(custom "${binary_dir}/CTestCustom.ctest")
  endif()
  file(RELATIVE_PATH relative "${binary_dir}"
       "${CMAKE_BINARY_DIR}/gpu-sharding/ctest/closing.cmake")
  _gpu_sharding_escape(relative "${relative}")
  string(CONCAT line [[include("${CMAKE_CURRENT_LIST_DIR}/]] "${relative}\" OPTIONAL)\n")
  set(text "")
  if(EXISTS "${custom}")
    file(READ "${custom}" text)
  endif()
  get_property(source_dir DIRECTORY "${binary_dir}" PROPERTY SOURCE_DIR)
  string(REPLACE "\n${line}" "" own_text "${text}")
  if(IS_SYMLINK "${custom}" OR (source_dir STREQUAL binary_dir AND NOT own_text STREQUAL ""))
    return()
  endif()
  if(NOT text STREQUAL "${own_text}\n${line}")
    file(WRITE "${custom}" "${own_text}\n${line}")
  endif()
endfunction()
