#include "ctest/adopted_tests.h"

#include "base/number.h"
#include "job/arguments.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Says whether a further value of the property adds to the earlier ones.
bool is_list_property(const std::string& key) {
  return !has(Strings{"PROCESSORS", "PROCESSOR_AFFINITY", "RUN_SERIAL"}, key) &&
         !starts_with(key, "TIMEOUT");
}

bool decides_verdict(const std::string& key) {
  return key == "WILL_FAIL" || key == "SKIP_RETURN_CODE" || ends_with(key, "_REGULAR_EXPRESSION");
}

/// Returns the file that CTest would start: in the working directory, in a configuration's folder
/// there, or on CTest's own `PATH`.
std::optional<std::string> find_as_ctest_does(const std::string& word, const std::string& directory,
                                              const std::string& configuration) {
  const std::string path = starts_with(word, "/") ? word : cat(directory, "/", word);
  if (os::is_file(path)) return path;
  const std::string name = path.substr(path.rfind('/'));
  Strings folders = {cat(os::parent_path(path), "/", configuration)};
  if (!contains(word, "/")) {
    for (std::string& folder : split(os::variable("PATH").value_or(""), ':'))
      folders.push_back(std::move(folder));
  }
  for (const std::string& folder : folders) {
    if (os::is_executable(folder + name)) return folder + name;
  }
  return std::nullopt;
}

}  // namespace

void AdoptedTests::locate(Job& job, Test& test, size_t program_word) const {
  if (!starts_with(job.directory, "/"))
    job.directory = cat(run_.start_directory, "/", job.directory);
  const std::string word = job.processes[0].command.at(program_word);
  const auto found = find_as_ctest_does(word, job.directory, run_.configuration);
  const std::string program = found.value_or(os::absolute_path(word, job.directory));
  for (Process& process : job.processes) process.command[program_word] = program;
  if (found) return;
  // A fixture may yet build it.
  std::string& required = test.properties["REQUIRED_FILES"];
  required += (required.empty() ? "" : ";") + replace_all(program, ";", "\\;");
}

Test& AdoptedTests::keep(const ProjectTest& original, Test test) {
  test.name = original.name;
  auto& own = test.adopted.emplace();
  for (size_t at = 0; at < original.shared_from.value_or(original.properties.size()); ++at) {
    const std::string& key = original.properties.at(at).first;
    // Each property costs CTest a pass over all its tests.
    const bool is_needless = key == "LABELS" || key == "WORKING_DIRECTORY" ||
                             (key == "_BACKTRACE_TRIPLES" && !run_.invocation.lists_as_json);
    if (!is_needless) own.push_back(original.properties[at]);
  }
  return tests_.emplace_back(&original, std::move(test)).second;
}

void AdoptedTests::add(const Case& current, Job job, Test given) {
  Test& test = keep(*current.adopted(), std::move(given));
  auto& properties = test.properties;
  for (const auto& [key, value] : current.options().properties) {
    if (!is_list_property(key) && !current.option_decides(key)) properties.erase(key);
  }
  properties["WORKING_DIRECTORY"] = job.directory;
  if (const auto seconds = std::exchange(job.timeout, std::nullopt))
    properties["TIMEOUT"] = format_number(*seconds);
  if (!job.is_judged_by_ctest()) {
    auto& own = *test.adopted;
    own.erase(std::remove_if(own.begin(), own.end(),
                             [](const auto& property) { return decides_verdict(property.first); }),
              own.end());
    properties["SKIP_RETURN_CODE"] = cat(kSkipExitCode);
  } else if (current.options().skip_code && current.option_decides("SKIP_RETURN_CODE")) {
    properties["SKIP_RETURN_CODE"] = cat(*current.options().skip_code);
  }
  test.arguments = job_to_arguments(job);
  test.arguments.insert(test.arguments.begin(), "run");
}

void AdoptedTests::add_disabled(const Case& current, const Strings& labels) {
  const ProjectTest& original = *current.adopted();
  Test& test = keep(original, {"", {}, labels, true});
  test.command = original.command;
  test.properties["WORKING_DIRECTORY"] =
      original.property("WORKING_DIRECTORY").value_or(original.folder);
  if (original.property("DISABLED")) test.properties["DISABLED"] = "TRUE";
}

// CTest gives a property to all the earlier tests of that name too. So of twins the disabled ones
// come first, and only the last asks for devices.
Tests AdoptedTests::finish() {
  std::sort(tests_.begin(), tests_.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  Tests tests;
  std::map<std::string_view, std::vector<size_t>> places;
  for (auto& [original, test] : tests_) {
    places[original->name].push_back(tests.size());
    tests.push_back(std::move(test));
  }
  for (const auto& [name, twins] : places) {
    Tests sorted;
    for (const size_t at : twins) sorted.push_back(std::move(tests[at]));
    std::stable_partition(sorted.begin(), sorted.end(),
                          [](const Test& test) { return test.disabled; });
    bool has_request = false;
    for (size_t at = twins.size(); at-- > 0;) {
      auto& properties = sorted[at].properties;
      if (has_request) properties.erase("RESOURCE_GROUPS");
      has_request = has_request || properties.count("RESOURCE_GROUPS") != 0;
      if (twins.size() == 1 && properties["WORKING_DIRECTORY"] == run_.directory)
        properties.erase("WORKING_DIRECTORY");
      tests[twins[at]] = std::move(sorted[at]);
    }
  }
  return tests;
}

}  // namespace gpu_sharding
