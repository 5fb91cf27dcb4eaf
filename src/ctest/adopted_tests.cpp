#include "ctest/adopted_tests.h"

#include "base/case_values.h"
#include "base/number.h"
#include "base/path.h"
#include "ctest/time_limits.h"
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
                                              const CTestRun& run) {
  const std::string path = path_from(directory, word);
  if (os::is_file(path)) return path;
  const std::string name = path.substr(path.rfind('/'));
  Strings folders =
      run.configuration.empty()
          ? Strings{"Release", "Debug", "MinSizeRel", "RelWithDebInfo", "Deployment", "Development"}
          : Strings{run.configuration};
  for (std::string& folder : folders) folder = cat(os::parent_path(path), "/", folder);
  if (!contains(word, "/")) {
    for (std::string& folder :
         split(run.search_path.value_or(os::variable("PATH").value_or("")), ':'))
      folders.push_back(std::move(folder));
  }
  for (const std::string& folder : folders) {
    if (os::is_executable(folder + name)) return folder + name;
  }
  return std::nullopt;
}

}  // namespace

void locate_adopted_test(Job& job, Test& test, size_t program_word, const CTestRun& run) {
  job.directory = path_from(run.start_directory, job.directory);
  const std::string word = job.processes[0].command.at(program_word);
  const auto found = find_as_ctest_does(word, job.directory, run);
  const std::string program = found.value_or(os::absolute_path(word, job.directory));
  for (Process& process : job.processes) process.command[program_word] = program;
  if (found && !contains(word, "/") && program != cat(job.directory, "/", word))
    job.adoption.value().found_elsewhere = program;
  if (found) return;
  // A fixture may yet build it.
  test.add_to_list("REQUIRED_FILES", replace_all(program, ";", "\\;"));
}

AdoptedTests::Entry& AdoptedTests::keep(const ProjectTest& original, Test test) {
  test.name = original.name;
  auto& own = test.adopted.emplace();
  for (const auto& property : original.properties) {
    const std::string& key = property.first;
    // Each property costs CTest a pass over all its tests.
    const bool is_needless = key == "LABELS" || key == "WORKING_DIRECTORY" || key == "DISABLED" ||
                             (key == "_BACKTRACE_TRIPLES" && !run_.invocation.lists_as_json);
    if (is_needless) continue;
    own.push_back(property);
    if (key == "TIMEOUT" || key == "TIMEOUT_AFTER_MATCH")
      own.back().second = scaled_property(property.second, run_);
  }
  return entries_.emplace(&original, Entry{&original, std::move(test)}).first->second;
}

void AdoptedTests::add(const Case& current, Job job, Test given) {
  Entry& entry = keep(*current.adopted(), std::move(given));
  auto& properties = entry.test.properties;
  for (const auto& [key, value] : current.options().properties) {
    if (!is_list_property(key) && !current.option_decides(key)) properties.erase(key);
  }
  properties["WORKING_DIRECTORY"] =
      contains(job.directory, kFolderPlaceholder) ? run_.directory : job.directory;
  if (current.options().skip_code && current.option_decides("SKIP_RETURN_CODE"))
    properties["SKIP_RETURN_CODE"] = cat(*current.options().skip_code);
  entry.test.adopted_case = job.name;
  entry.job = std::move(job);
}

void AdoptedTests::add_disabled(const Case& current, const Strings& labels) {
  const ProjectTest& original = *current.adopted();
  Test& test = keep(original, {"", {}, labels, true}).test;
  test.command = original.command;
  test.properties["WORKING_DIRECTORY"] =
      original.property("WORKING_DIRECTORY").value_or(original.folder);
}

/// Says whether the launcher can take over the test's time limit, and has a reason to. Only CTest
/// applies the two further properties, and its releases differ on a limit that is no positive
/// number.
bool AdoptedTests::is_timed_by_launcher(const Entry& entry) const {
  const Job& job = entry.job.value();
  const ProjectTest& original = *entry.original;
  const auto own = original.property("TIMEOUT");
  return is_left_to_launcher(job, run_) && !original.property("TIMEOUT_AFTER_MATCH") &&
         entry.test.properties.count("TIMEOUT_AFTER_MATCH") == 0 &&
         !original.property("TIMEOUT_SIGNAL_NAME") &&
         (job.timeout ||
          (own ? parse_float(trim(*own)) > 0 : !run_.invocation.has_unknown_timeout));
}

/// Makes the launcher's command, and leaves to CTest only the properties that it is to apply.
void AdoptedTests::seal(Entry& entry, bool is_judged_by_ctest, bool hides_rules,
                        bool is_timed_by_ctest) const {
  Test& test = entry.test;
  Job& job = entry.job.value();
  job.adoption.value().is_judged_by_ctest = is_judged_by_ctest;
  job.adoption.value().hides_rules = hides_rules;
  if (hides_rules) test.properties["SKIP_RETURN_CODE"] = cat(kSkipExitCode);
  if (is_left_to_launcher(job, run_)) test.properties.erase("FAIL_REGULAR_EXPRESSION");
  if (is_timed_by_ctest) {
    if (const auto seconds = std::exchange(job.timeout, std::nullopt))
      test.properties["TIMEOUT"] = format_number(*seconds);
  } else {
    const auto own = entry.original->property("TIMEOUT");
    const double seconds = parse_float(trim(own.value_or(""))).value_or(0);
    if (!job.timeout && seconds > 0) job.timeout = seconds * run_.timeout_scale;
    if (is_timed_by_launcher(entry)) {
      if (!job.timeout && !own) job.timeout = default_limit(run_);
      if (job.timeout) take_over_limit(job, test, !entry.has_twins);
    }
  }
  auto& own = test.adopted.value();
  const auto is_for_launcher = [&](const auto& property) {
    return (hides_rules && decides_verdict(property.first)) ||
           (!is_timed_by_ctest && property.first == "TIMEOUT");
  };
  erase_where(own, is_for_launcher);
  test.arguments = launcher_arguments(job);
}

// CTest gives a property to all the earlier tests of that name too. So the disabled ones come
// first, each leaves out what the next will set, and the last asks for the most devices that any
// needs. Where options give them different limits or verdicts, the launcher applies those of each.
Tests AdoptedTests::finish_twins(std::vector<Entry*> twins) const {
  const auto enabled = std::stable_partition(twins.begin(), twins.end(),
                                             [](const Entry* entry) { return !entry->job; });
  const bool may_differ =
      twins.end() - enabled > 1 && std::any_of(enabled, twins.end(), [](const Entry* entry) {
        return entry->job->timeout || entry->test.properties.count("SKIP_RETURN_CODE") != 0;
      });
  const bool is_judged_by_ctest =
      !may_differ && std::all_of(enabled, twins.end(), [](const Entry* entry) {
        return entry->job->is_judged_by_ctest();
      });
  const bool hides_rules =
      !is_judged_by_ctest || std::any_of(enabled, twins.end(), [&](const Entry* entry) {
        const Job& job = entry->job.value();
        return job.adoption.value().rules.reads_output() && is_left_to_launcher(job, run_);
      });
  const bool is_timed_by_ctest =
      !may_differ &&
      !(enabled != twins.end() && std::all_of(enabled, twins.end(), [&](const Entry* entry) {
          return is_timed_by_launcher(*entry);
        }));
  // A request such as `1,gpus:100` is longer than one for fewer slots.
  std::tuple<size_t, size_t, std::string> largest;
  for (auto at = enabled; at != twins.end(); ++at) {
    Entry& entry = **at;
    entry.has_twins = twins.end() - enabled > 1;
    if (at + 1 != twins.end()) {
      auto& own = entry.test.adopted.value();
      own.resize(own.size() - std::min(own.size(), at[1]->test.adopted.value().size()));
    }
    const auto& devices = entry.job.value().devices;
    if (auto groups = entry.test.properties.extract("RESOURCE_GROUPS"))
      largest = std::max(largest,
                         {devices ? devices->count : 0, groups.mapped().size(), groups.mapped()});
    seal(entry, is_judged_by_ctest, hides_rules, is_timed_by_ctest);
  }
  Tests tests;
  for (Entry* entry : twins) tests.push_back(std::move(entry->test));
  if (const std::string& groups = std::get<2>(largest); !groups.empty())
    tests.back().properties["RESOURCE_GROUPS"] = groups;
  return tests;
}

Tests AdoptedTests::finish() {
  std::map<std::string_view, std::vector<Entry*>> by_name;
  for (auto& [original, entry] : entries_) by_name[original->name].push_back(&entry);
  for (const auto& [name, twins] : by_name) {
    Tests finished = finish_twins(twins);
    auto& properties = finished[0].properties;
    if (finished.size() == 1 && properties["WORKING_DIRECTORY"] == run_.directory)
      properties.erase("WORKING_DIRECTORY");
    for (size_t at = 0; at < twins.size(); ++at) twins[at]->test = std::move(finished[at]);
  }
  Tests tests;
  for (auto& [original, entry] : entries_) tests.push_back(std::move(entry.test));
  return tests;
}

}  // namespace gpu_sharding
