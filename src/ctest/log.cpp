#include "ctest/log.h"

#include <unordered_map>

#include "os/big_files.h"
#include "os/inspection.h"

namespace gpu_sharding {

std::optional<OpenLog> find_open_log(int process) {
  constexpr std::string_view kFolder = "/Testing/Temporary/";
  // A CTest that a test has started may have inherited the outer one's log, with a lower number.
  std::optional<OpenLog> found;
  for (const auto& [name, path] : os::open_files_of(process)) {
    const size_t at = name.rfind(kFolder);
    if (at == std::string::npos) continue;
    const std::string_view file = std::string_view(name).substr(at + kFolder.size());
    const bool checks_memory = starts_with(file, "LastDynamicAnalysis");
    const bool is_log =
        checks_memory || starts_with(file, "LastTest.") || starts_with(file, "LastTest_");
    if (is_log &&
        (!found || std::pair(path.size(), path) > std::pair(found->path.size(), found->path)))
      found = {path, name, name.substr(0, at), checks_memory};
  }
  return found;
}

// A test's part of the log has these lines, among others:
//
//   3/8 Testing: <name>
//   Command: "<word>" "<word>"
//   Output:
//   ------------------------
//   <what it printed><end of output>
//   Test Passed. | Test Failed. | Test Fail Reason:, and the reason on the next line
//   "<name>" end time: ...
//
// A test can print any of them, so only the verdict after the last end of output counts.
void LogReader::read(std::string_view line) {
  constexpr size_t kMostKept = 8192;
  if (part_ == Part::Between) {
    const size_t space = std::min(line.find(' '), line.size());
    std::string_view name = line.substr(space);
    if (space == 0 || !is_digit(line[0]) || !strip_prefix(name, " Testing: ")) return;
    current_ = {std::string(name)};
    current_.number = line.substr(0, line.find('/'));
    last_line_ = cat("\"", name, "\" end time: ");
    part_ = Part::Head;
  } else if (part_ == Part::Head) {
    if (current_.command.empty() && strip_prefix(line, "Command: "))
      current_.command = line.substr(0, kMostKept);
    if (line == "Output:") part_ = Part::Output;
  } else if (strip_suffix(line, "<end of output>")) {
    current_.failure.reset();
    part_ = Part::Verdict;
  } else if (part_ == Part::Output) {
    if (!starts_with(line, "-----") && current_.output.size() < kMostKept)
      current_.output += cat(line.substr(0, kMostKept), "\n");
  } else if (part_ == Part::Reason) {
    current_.failure = line;
    part_ = Part::Verdict;
  } else if (line == "Test Failed.") {
    current_.failure = "by its exit code, or by a time limit";
  } else if (line == "Test Fail Reason:") {
    part_ = Part::Reason;
  } else if (starts_with(line, last_line_)) {
    if (!current_.failure) current_.output = std::string();
    tests_.push_back(std::move(current_));
    part_ = Part::Between;
  }
}

std::optional<std::vector<LoggedTest>> tests_tried_by(int process) {
  const auto log = find_open_log(process);
  if (!log) return std::nullopt;
  LogReader reader;
  os::for_each_line(log->path, [&](std::string_view line) {
    reader.read(line);
    return true;
  });
  std::vector<LoggedTest> tests;
  std::unordered_map<std::string, size_t> places;
  for (const LoggedTest& test : reader.tests()) {
    const auto [place, is_first] =
        places.try_emplace(cat(test.number, " ", test.name), tests.size());
    LoggedTest& last = is_first ? tests.emplace_back() : tests[place->second];
    const bool failed_before = last.failed_before || last.failure;
    last = test;
    last.failed_before = failed_before;
  }
  return tests;
}

}  // namespace gpu_sharding
