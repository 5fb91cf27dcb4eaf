#include "ctest/stand_ins.h"

#include <map>
#include <numeric>
#include <utility>

#include "base/cmake_code.h"
#include "base/json.h"
#include "base/number.h"
#include "base/unicode.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kStandInArgument = "--stand-in=";

/// Returns the commands with which CMake gives a directory's labels to its tests, and so to ours.
std::string directory_labels_code(const std::string& directory) {
  std::string code;
  const auto text = os::read_file_if_readable(directory + "/CTestTestfile.cmake");
  for (const std::string& line : split(text.value_or(""), '\n')) {
    if (starts_with(line, "set_directory_properties(")) code += line + "\n";
  }
  return code;
}

ListedTest listed_test_from(const Json& json) {
  ListedTest test{json.at("name").string()};
  if (const Json* command = json.find("command");
      command != nullptr && command->array().size() > 1) {
    std::string_view argument = command->array()[1].string();
    if (strip_prefix(argument, kStandInArgument)) test.stand_in = parse_integer(argument);
  }
  if (const Json* properties = json.find("properties")) {
    for (const Json& property : properties->array()) {
      if (property.at("name").string() == "DISABLED")
        test.disabled = property.at("value").dump() == "true";
    }
  }
  return test;
}

}  // namespace

// `set_tests_properties` would take quadratic time, so each list of labels has a folder, whose
// tests get the labels all at once.
std::string labelled_tests_script(const StandIns& stand_ins, bool keeps_order,
                                  const std::function<std::string(size_t)>& command_of,
                                  const std::string& directory, const std::string& scratch) {
  std::map<std::pair<Strings, bool>, size_t> folders;
  std::vector<size_t> folder_of;
  for (const StandIn& stand_in : stand_ins)
    folder_of.push_back(
        folders.try_emplace({*stand_in.labels, stand_in.is_adopted}, folders.size()).first->second);
  std::vector<size_t> order(stand_ins.size());
  std::iota(order.begin(), order.end(), 0);
  if (!keeps_order) {
    sort_by(order, [&](size_t a, size_t b) { return folder_of[a] < folder_of[b]; });
  }

  std::string script;
  const auto run_in = [&](size_t folder, const std::string& code) {
    script += cat("function(_gpu_sharding_here)\n", code, "endfunction()\n") +
              cmake_call("subdirs", {cat(scratch, "/", folder)});
  };
  std::string code;
  for (size_t at = 0; at < order.size(); ++at) {
    code += cat("add_test(", cmake_argument(stand_ins[order[at]].name), " ", command_of(order[at]),
                ")\n");
    if (at + 1 == order.size() || folder_of[order[at + 1]] != folder_of[order[at]])
      run_in(folder_of[order[at]], std::exchange(code, {}));
  }
  const std::string inherited = directory_labels_code(directory);
  for (const auto& [kind, folder] : folders) {
    const auto& [labels, is_adopted] = kind;
    os::write_file(cat(scratch, "/", folder, "/CTestTestfile.cmake"), "_gpu_sharding_here()\n");
    run_in(folder,
           cmake_call("set_directory_properties", {"PROPERTIES", "LABELS", join(labels, ";")}) +
               (is_adopted ? "" : inherited));
  }
  return script;
}

std::string stand_ins_script(const Question& question, const std::string& directory,
                             const std::string& scratch) {
  // CTest searches long for a program that does not exist. This one never runs.
  return labelled_tests_script(
      question.stand_ins, !ignores_positions(question.scope),
      [](size_t at) { return cat("/bin/sh ", kStandInArgument, at); }, directory, scratch);
}

std::string no_further_tests_code() {
  std::string code;
  for (const char* command :
       {"add_test", "discover_tests", "set_tests_properties", "subdirs", "add_subdirectory"})
    code += cat("function(", command, ")\nendfunction()\n");
  return code;
}

std::optional<std::vector<ListedTest>> listed_tests_in(std::string_view output) {
  const size_t begin = output.rfind("{\n  \"backtraceGraph\"");
  const size_t end = output.find("\n}", std::min(begin, output.size()));
  if (end == std::string_view::npos) return std::nullopt;
  const Json json = Json::parse(repaired_utf8(output.substr(begin, end + 2 - begin)));
  std::vector<ListedTest> tests;
  for (const Json& test : json.at("tests").array()) tests.push_back(listed_test_from(test));
  return tests;
}

}  // namespace gpu_sharding
