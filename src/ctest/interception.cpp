#include "ctest/interception.h"

#include <map>

#include "base/cmake_code.h"
#include "base/error.h"
#include "base/number.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// It ends each field of the log. No test has these three bytes in an argument.
constexpr std::string_view kFieldEnd = "\x1f\x02\x1e";

/// A loop over the arguments would take most of the time, so one command writes this many of them,
/// whether the call has them or not.
constexpr size_t kUnrolledArguments = 10;

std::string recording_function(std::string_view command, InterceptedCall::Kind kind) {
  std::string fields = cat(static_cast<int>(kind), kFieldEnd);
  for (const char* variable : {"here", "CMAKE_CURRENT_LIST_FILE", "ARGC"})
    fields += cat("${", variable, "}", kFieldEnd);
  for (size_t at = 0; at < kUnrolledArguments; ++at) fields += cat("${ARGV", at, "}", kFieldEnd);
  return cat("function(", command, ")\n", "  file(READ_SYMLINK /proc/self/cwd here)\n",
             "  file(APPEND \"${_gpu_sharding_log}\" \"", fields, "\")\n",
             "  if(\"${ARGC}\" GREATER ", kUnrolledArguments, ")\n",
             "    math(EXPR last \"${ARGC} - 1\")\n", "    foreach(at RANGE ", kUnrolledArguments,
             " ${last})\n", "      file(APPEND \"${_gpu_sharding_log}\" \"${ARGV${at}}", kFieldEnd,
             "\")\n", "    endforeach()\n  endif()\nendfunction()\n");
}

// Only `ARGV0`, `ARGV1`, ... hold the arguments intact, so a call is passed on as code that names
// them. One CTest may load several trees, and a second definition would take the place of the
// original.
constexpr std::string_view kMutingFunctions = R"cmake(
get_property(_gpu_sharding_mutes GLOBAL PROPERTY _gpu_sharding_mutes)
if(NOT _gpu_sharding_mutes)
  set_property(GLOBAL PROPERTY _gpu_sharding_mutes TRUE)
  function(add_test)
    file(READ_SYMLINK /proc/self/cwd here)
    get_property(adopted GLOBAL PROPERTY "_gpu_sharding_adopted ${here} ${ARGV0}" SET)
    if(NOT adopted)
      set(code "")
      math(EXPR last "${ARGC} - 1")
      foreach(at RANGE ${last})
        string(APPEND code " \"\${ARGV${at}}\"")
      endforeach()
      cmake_language(EVAL CODE "_add_test(${code})")
    endif()
  endfunction()
  function(set_tests_properties)
    file(READ_SYMLINK /proc/self/cwd here)
    get_property(adopted GLOBAL PROPERTY "_gpu_sharding_adopted ${here} ${ARGV0}" SET)
    if(NOT adopted OR NOT ARGV1 STREQUAL "PROPERTIES")
      set(code "")
      math(EXPR last "${ARGC} - 1")
      foreach(at RANGE ${last})
        if(ARGV${at} STREQUAL "PROPERTIES")
          set(here "")
        endif()
        get_property(adopted GLOBAL PROPERTY "_gpu_sharding_adopted ${here} ${ARGV${at}}" SET)
        if(NOT adopted)
          string(APPEND code " \"\${ARGV${at}}\"")
        endif()
      endforeach()
      cmake_language(EVAL CODE "_set_tests_properties(${code})")
    endif()
  endfunction()
endif()
)cmake";

}  // namespace

std::string recording_script(const std::string& top, const std::string& log) {
  using Kind = InterceptedCall::Kind;
  return cat(cmake_call("set", {"_gpu_sharding_log", log}),
             recording_function("add_test", Kind::AddTest),
             recording_function("set_tests_properties", Kind::SetTestsProperties),
             recording_function("set_directory_properties", Kind::SetDirectoryProperties),
             recording_function("_gpu_sharding_end", Kind::End), cmake_call("subdirs", {top}),
             "_gpu_sharding_end(\"${CTEST_RESOURCE_SPEC_FILE}\" \"$ENV{PATH}\")\n");
}

std::vector<InterceptedCall> calls_in_log(std::string_view log) {
  const auto take = [&] {
    const size_t end = log.find(kFieldEnd);
    if (end == std::string_view::npos)
      throw Error("ctest did not get to the end of the project's tests");
    return std::exchange(log, log.substr(end + kFieldEnd.size())).substr(0, end);
  };
  std::vector<InterceptedCall> calls;
  while (calls.empty() || calls.back().kind != InterceptedCall::Kind::End) {
    const auto kind = static_cast<InterceptedCall::Kind>(parse_integer(take()).value_or(0));
    const std::string folder(take());
    InterceptedCall call{kind, folder, !ends_with(take(), "CTestTestfile.cmake"), {}};
    const auto count = static_cast<size_t>(parse_integer(take()).value_or(0));
    for (size_t at = 0; at < std::max(count, kUnrolledArguments); ++at) {
      const std::string_view argument = take();
      if (at < count) call.arguments.emplace_back(argument);
    }
    calls.push_back(std::move(call));
  }
  return calls;
}

std::string muting_script(const std::vector<const ProjectTest*>& tests) {
  if (tests.empty()) return "";
  std::map<std::string, std::string> real_folders;
  std::string script(kMutingFunctions);
  for (const ProjectTest* test : tests) {
    const auto [folder, is_new] = real_folders.try_emplace(test->folder);
    if (is_new) folder->second = os::real_path(test->folder);
    script += cat("set_property(GLOBAL PROPERTY ",
                  cmake_argument(cat("_gpu_sharding_adopted ", folder->second, " ", test->name)),
                  " 1)\n");
  }
  return script;
}

}  // namespace gpu_sharding
