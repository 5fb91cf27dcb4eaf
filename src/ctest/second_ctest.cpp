#include "ctest/second_ctest.h"

#include <cstdio>

#include "base/cmake_code.h"
#include "ctest/log.h"
#include "ctest/presets.h"
#include "ctest/stand_ins.h"
#include "os/environment.h"
#include "os/inspection.h"

namespace gpu_sharding {
namespace {

// `detail/closing.cmake` reads the first and the last of these.
constexpr const char* kQuestionVariable = "_GPU_SHARDING_QUESTION";
constexpr const char* kTreeVariable = "_GPU_SHARDING_QUESTION_TREE";
constexpr const char* kMemcheckVariable = "_GPU_SHARDING_QUESTION_MEMCHECK";
/// Returns the arguments for a question. A later option overrules an earlier one, and a preset.
Strings arguments_for(Question::Scope scope, const Invocation& invocation) {
  Strings arguments = {"--show-only=json-v1"};
  const Strings& own = invocation.repeatable_arguments;
  for (size_t at = 0; at < own.size(); ++at) {
    if (scope != Question::Scope::AnyName || !starts_with(own[at], "--tests-from-file")) {
      arguments.push_back(own[at]);
    } else if (!contains(own[at], "=")) {
      ++at;
    }
  }
  arguments.emplace_back(kIdleArgument);
  if (invocation.filtering != Invocation::Filtering::ByLabels && ignores_positions(scope))
    arguments.insert(arguments.end(), {"-I", ""});
  if (scope == Question::Scope::AnyName) arguments.insert(arguments.end(), {"-R", "."});
  if (scope == Question::Scope::Rerun) arguments.emplace_back("--rerun-failed");
  return arguments;
}

/// Some releases run `CTEST_CUSTOM_PRE_TEST` and `POST_TEST` even if they only list tests. Where no
/// hook of ours can turn those off, the second CTest starts in `folder`, whose files do.
void write_detour(const std::string& folder, const std::string& start_directory,
                  const std::string& custom_file) {
  os::write_file(folder + "/CTestTestfile.cmake", cmake_call("subdirs", {start_directory}));
  os::write_file(folder + "/CTestCustom.cmake",
                 cmake_call("include", {custom_file}) +
                     "set(CTEST_CUSTOM_PRE_TEST \"\")\nset(CTEST_CUSTOM_POST_TEST \"\")\n");
}

/// Holds the first CTest's log aside. In some releases the second would replace it with its own.
class LogKeeper {
 public:
  explicit LogKeeper(int process) : name_(find_open_log(process).value_or(OpenLog()).name) {
    std::rename(name_.c_str(), held_.c_str());
  }
  LogKeeper(const LogKeeper&) = delete;
  LogKeeper& operator=(const LogKeeper&) = delete;
  ~LogKeeper() { std::rename(held_.c_str(), name_.c_str()); }

 private:
  const std::string name_;
  const std::string held_ = cat(name_, ".", os::unique_name());
};

}  // namespace

SecondCTest::SecondCTest(const CTestRun& run, const std::string& source_dir) : run_(run) {
  if (!run.invocation.preset) directories_.push_back(run.start_directory);
  for (const auto& directory :
       {os::variable("PWD"), std::optional(source_dir), os::directory_of_parent_of(run.process)}) {
    if (directory && !has(directories_, *directory)) directories_.push_back(*directory);
  }
}

std::optional<os::Captured> SecondCTest::start(const os::TemporaryFolder& scratch,
                                               const std::string& directory,
                                               const Strings& arguments) const {
  const Invocation& invocation = run_.invocation;
  os::Command command{{invocation.program},
                      os::changes_to_environment_of(run_.process),
                      directory,
                      scratch.path() + "/errors"};
  Strings& words = command.arguments;
  // A preset may name these files, which are the first CTest's to write.
  words.insert(words.end(), {"-O", scratch.path() + "/log"});
  if (invocation.preset) words.insert(words.end(), {"--output-junit", scratch.path() + "/xml"});
  if (run_.foreign_custom_file) {
    write_detour(scratch.path(), run_.start_directory, *run_.foreign_custom_file);
    // A preset names its directory in a way that only --overwrite overrules.
    words.insert(words.end(),
                 {"--test-dir", scratch.path(), "--overwrite", "BuildDirectory=" + scratch.path()});
  } else if (!invocation.preset || invocation.names_test_dir) {
    words.insert(words.end(), {"--test-dir", run_.start_directory});
  }
  if (!run_.configuration.empty()) words.insert(words.end(), {"-C", run_.configuration});
  words.insert(words.end(), arguments.begin(), arguments.end());
  for (std::string& change : question_variables(scratch.path(), run_.folder))
    command.environment.push_back(std::move(change));
  command.environment.push_back(cat(kMemcheckVariable, run_.checks_memory ? "=1" : ""));
  const std::string mark = scratch.path() + "/reached";
  os::remove_file(mark);
  const LogKeeper keeper(run_.process);
  os::Captured captured = os::run_and_capture(command, std::nullopt);
  return os::is_file(mark) ? std::optional(std::move(captured)) : std::nullopt;
}

std::vector<ListedTest> SecondCTest::ask(const Question& question) {
  const os::TemporaryFolder scratch;
  const bool wants_others =
      question.scope == Question::Scope::WithOthers || question.scope == Question::Scope::Rerun;
  os::write_file(scratch.path() + "/tests.cmake",
                 stand_ins_script(question, run_.directory, scratch.path()) +
                     (wants_others ? run_.muting : no_further_tests_code()));
  const Strings arguments = arguments_for(question.scope, run_.invocation);
  for (const std::string& directory : Strings(directories_)) {
    const auto captured = start(scratch, directory, arguments);
    auto tests = captured ? listed_tests_in(captured->output) : std::nullopt;
    if (!tests) continue;
    directories_ = {directory};
    // What the filters select of another tree is for that tree to say.
    if (question.scope == Question::Scope::WithOthers &&
        os::is_file(scratch.path() + "/other-tree"))
      tests->push_back({"another tree's cases"});
    return std::move(*tests);
  }
  throw Unanswered(cat("'ctest ", shell_line(arguments), "' did not list this tree's tests"),
                   std::string(trim(os::read_head(scratch.path() + "/errors", 2000))));
}

void SecondCTest::read_preset_into(Invocation& invocation) {
  ask({{}, Question::Scope::EachAlone});
  read_preset_files(invocation, directories_[0]);
  if (invocation.only_lists) return;
  // An outer tree's tests come before ours, and so would run.
  if (!run_.started_there) return;
  const os::TemporaryFolder scratch;
  os::write_file(scratch.path() + "/tests.cmake", no_further_tests_code());
  Strings arguments = invocation.repeatable_arguments;
  arguments.insert(arguments.end(), {kIdleArgument, "-R", "^$"});
  const auto captured = start(scratch, directories_[0], arguments);
  if (!captured) return;
  // The log has even what a quiet preset does not print.
  const std::string said =
      captured->output + os::read_file_if_readable(scratch.path() + "/log").value_or("");
  invocation.lists_as_json = contains(said, "\"ctestInfo\"");
  invocation.only_lists = invocation.lists_as_json || contains(said, "Total Tests: 0");
  if (invocation.no_tests != Invocation::NoTests::Default) return;
  if (!os::exited_with(captured->ending, 0)) {
    invocation.no_tests = Invocation::NoTests::Error;
  } else if (contains(said, "Test project") && !contains(said, "No tests were found")) {
    invocation.no_tests = Invocation::NoTests::Ignore;
  }
}

Strings question_variables(const std::string& scratch, const std::string& tree_folder) {
  return {cat(kQuestionVariable, "=", scratch), cat(kTreeVariable, "=", tree_folder),
          "CTEST_NO_TESTS_ACTION"};
}

std::optional<std::string> script_for_second_ctest(const std::string& tree_folder) {
  const auto scratch = os::variable(kQuestionVariable);
  if (!scratch) return std::nullopt;
  const bool is_asked =
      os::real_path(os::variable(kTreeVariable).value_or("")) == os::real_path(tree_folder);
  os::write_file(*scratch + (is_asked ? "/reached" : "/other-tree"), "");
  return is_asked ? cmake_call("include", {*scratch + "/tests.cmake"}) : "";
}

}  // namespace gpu_sharding
