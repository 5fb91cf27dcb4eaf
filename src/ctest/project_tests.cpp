#include "ctest/project_tests.h"

#include <unordered_map>

#include "base/number.h"
#include "base/path.h"
#include "ctest/interception.h"
#include "ctest/second_ctest.h"
#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {
namespace {

/// Makes the calls as CTest would have.
class CallPlayer {
 public:
  CallPlayer(const Manifest& manifest, size_t start) : manifest_(manifest), start_(start) {
    for (size_t at = 0; at < manifest.directories.size(); ++at)
      directories_.emplace(os::real_path(manifest.directories[at].binary_dir), at);
  }

  ProjectSurvey play(std::vector<InterceptedCall> calls) {
    for (InterceptedCall& call : calls) {
      switch (call.kind) {
        case InterceptedCall::Kind::AddTest: add_test(call); break;
        case InterceptedCall::Kind::SetTestsProperties: set_tests_properties(call); break;
        case InterceptedCall::Kind::SetDirectoryProperties: set_directory_properties(call); break;
        case InterceptedCall::Kind::End:
          survey_.resource_spec = call.arguments.at(0);
          survey_.search_path = call.arguments.at(1);
          break;
      }
    }
    for (ProjectTest& test : survey_.tests) find_targets(test);
    return std::move(survey_);
  }

 private:
  struct Folder {
    std::string path;  ///< It is spelt as CMake spells it.
    std::optional<size_t> directory;
  };

  /// A script may enter a folder that CMake does not know, which then belongs to the nearest
  /// directory above it.
  const Folder& folder_at(const std::string& real) {
    const auto [entry, is_new] = folders_.try_emplace(real, Folder{real, std::nullopt});
    for (std::string above = real; is_new && above.size() > 1; above = os::parent_path(above)) {
      if (const auto known = directories_.find(above); known != directories_.end()) {
        entry->second = {
            manifest_.directories[known->second].binary_dir + real.substr(above.size()),
            known->second};
        break;
      }
      if (os::is_file(above + "/gpu-sharding/manifest")) break;
    }
    return entry->second;
  }

  void add_test(InterceptedCall& call) {
    if (call.arguments.size() < 2) throw Error("a script calls add_test() without a command");
    const Folder& folder = folder_at(call.folder);
    ProjectTest test{call.arguments[0],
                     {call.arguments.begin() + 1, call.arguments.end()},
                     folder.path,
                     folder.directory};
    if (folder.directory) test.place = manifest_.place_of(*folder.directory);
    test.is_discovered = call.is_in_script;
    by_name_[test.name].push_back(survey_.tests.size());
    survey_.tests.push_back(std::move(test));
  }

  bool is_read(const std::optional<size_t>& directory) const {
    return start_ == 0 || (directory && manifest_.is_within(*directory, start_));
  }

  /// A call also reaches the earlier tests of that name, if the real CTest reads it.
  void set_tests_properties(const InterceptedCall& call) {
    const Strings& words = call.arguments;
    const bool is_call_read = is_read(folder_at(call.folder).directory);
    const auto names =
        static_cast<size_t>(std::find(words.begin(), words.end(), "PROPERTIES") - words.begin());
    for (size_t name = 0; name < names; ++name) {
      for (const size_t test : by_name_[words[name]]) {
        if (!is_call_read && is_read(survey_.tests[test].directory)) continue;
        for (size_t at = names + 1; at + 1 < words.size(); at += 2)
          survey_.tests[test].properties.emplace_back(words[at], words[at + 1]);
      }
    }
  }

  /// CTest gives a directory's labels to the tests that have it as their working directory.
  void set_directory_properties(const InterceptedCall& call) {
    const auto labels = std::find(call.arguments.begin(), call.arguments.end(), "LABELS");
    if (call.arguments.end() - labels < 2) return;
    const std::string& folder = folder_at(call.folder).path;
    for (ProjectTest& test : survey_.tests) {
      if (test.property("WORKING_DIRECTORY").value_or(test.folder) == folder)
        test.properties.emplace_back("LABELS", labels[1]);
    }
  }

  /// A target's file may be the program, an argument, or the value of one, as in `-DTEST=<file>`.
  void find_targets(ProjectTest& test) const {
    if (manifest_.targets_by_file.empty()) return;
    const std::string directory = test.property("WORKING_DIRECTORY").value_or(test.folder);
    const auto look_at = [&](const std::string& word) {
      const std::string path = normal_path(word, directory);
      if (manifest_.targets_by_file.count(path) != 0 && !has(test.targets, path))
        test.targets.push_back(path);
    };
    for (const Strings& words :
         {test.command, test.listed("ENVIRONMENT"), test.listed("REQUIRED_FILES")}) {
      for (const std::string& word : words) {
        look_at(word);
        if (word.find_first_of("=; :\"'") == std::string::npos) continue;
        std::string separated = word;
        std::replace_if(
            separated.begin(), separated.end(),
            [](char c) { return has(std::string_view("=;:\"'"), c); }, '\n');
        for (const std::string& part : split(separated, '\n')) look_at(part);
        for (const std::string& part : split(replace_all(separated, " ", "\n"), '\n'))
          look_at(part);
      }
    }
  }

  const Manifest& manifest_;
  const size_t start_;
  std::map<std::string, size_t> directories_;  ///< It and `folders_` go by real paths.
  std::map<std::string, Folder> folders_;
  std::unordered_map<std::string, std::vector<size_t>> by_name_;
  ProjectSurvey survey_;
};

}  // namespace

ProjectSurvey survey_project(const Manifest& manifest, const std::string& folder, size_t start,
                             const std::string& configuration) {
  const os::TemporaryFolder scratch;
  const std::string log = scratch.path() + "/calls";
  os::write_file(scratch.path() + "/tests.cmake", "");
  os::write_file(scratch.path() + "/CTestTestfile.cmake",
                 recording_script(manifest.binary_dir, log));
  os::Command command{{os::is_executable(manifest.ctest) ? manifest.ctest : "ctest", "-N"},
                      question_variables(scratch.path(), folder),
                      scratch.path()};
  if (!configuration.empty())
    command.arguments.insert(command.arguments.end(), {"-C", configuration});
  const os::Captured run = os::run_and_capture(command, std::nullopt);
  if (!os::exited_with(run.ending, 0))
    throw Error(cat("cannot read the project's tests, because ctest ", os::describe(run.ending),
                    ":\n", trim(run.output)));

  ProjectSurvey survey = CallPlayer(manifest, start).play(calls_in_log(os::read_file(log)));
  const std::string_view said = trim(run.output);
  survey.other_tests =
      static_cast<size_t>(parse_integer(said.substr(said.rfind(' ') + 1)).value_or(0));
  return survey;
}

}  // namespace gpu_sharding
