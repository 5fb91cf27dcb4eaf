#include "ctest/others.h"

#include "base/cmake_code.h"
#include "base/error.h"
#include "base/number.h"
#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {
namespace {

/// Reads `  Test  #12: name (Disabled)`.
std::optional<OtherTest> parse_listed(std::string_view line) {
  line = trim(line);
  if (!strip_prefix(line, "Test")) return std::nullopt;
  line = trim(line);
  const size_t colon = line.find(": ");
  if (!starts_with(line, "#") || colon == std::string_view::npos) return std::nullopt;
  const auto number = parse_integer(line.substr(1, colon - 1));
  if (!number) return std::nullopt;
  std::string_view name = line.substr(colon + 2);
  const bool disabled = strip_suffix(name, " (Disabled)");
  return OtherTest{std::string(name), static_cast<size_t>(*number), disabled};
}

}  // namespace

std::vector<OtherTest> other_tests(const CTestRun& run, const Strings& filters,
                                   const std::string& script) {
  // From a folder of its own, the second CTest cannot overwrite the logs of the first.
  const os::TemporaryFolder folder;
  os::write_file(folder.path() + "/CTestTestfile.cmake",
                 cat(script, "set(_gpu_sharding_others_only TRUE)\nsubdirs(",
                     cmake_argument(run.directory), ")\n"));
  Strings command = {run.invocation.program, "-N"};
  if (!run.configuration.empty()) command.insert(command.end(), {"-C", run.configuration});
  command.insert(command.end(), filters.begin(), filters.end());
  const os::Captured listing =
      os::run_and_capture({command, {"CTEST_NO_TESTS_ACTION"}, folder.path()}, std::nullopt);
  if (!os::exited_with(listing.ending, 0)) {
    throw Error(
        cat("'", shell_line(command), "' ", os::describe(listing.ending), ":\n", listing.output));
  }
  std::vector<OtherTest> tests;
  for (const std::string& line : split(listing.output, '\n')) {
    if (auto test = parse_listed(line)) tests.push_back(std::move(*test));
  }
  return tests;
}

}  // namespace gpu_sharding
