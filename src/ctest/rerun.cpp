#include "ctest/rerun.h"

#include "base/error.h"
#include "ctest/batches.h"
#include "declare/names.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

void refuse_unsafe_rerun(const CTestRun& run) {
  if (!run.started_there) {
    throw Error("cannot rerun failed tests from outside the build tree: their numbers may differ",
                "name the tests with ctest -R");
  }
  const Strings& filters = run.invocation.filter_arguments;
  if (has(filters, "-E") || has(filters, "--exclude-regex")) {
    throw Error("with -E, CTest numbers the tests differently and would rerun the wrong ones",
                "leave out -E, or name the tests with ctest -R");
  }
}

}  // namespace

std::optional<FailedLog> FailedLog::find(const CTestRun& run) {
  if (!run.invocation.reruns_failed) return std::nullopt;
  refuse_unsafe_rerun(run);
  const std::string folder = run.directory + "/Testing/Temporary";
  FailedLog log;
  for (const std::string& path : os::entries_by_age(folder)) {
    if (starts_with(path, folder + "/LastTestsFailed")) log.path_ = path;
  }
  if (log.path_.empty()) log.path_ = folder + "/LastTestsFailed.log";
  log.names_.insert(run.recorded_failures.begin(), run.recorded_failures.end());
  for (const std::string& line : split(os::read_file_if_readable(log.path_).value_or(""), '\n')) {
    if (contains(line, ":")) log.names_.insert(line.substr(line.find(':') + 1));
  }
  if (log.names_.empty()) return std::nullopt;
  log.names_ = expand_batches(log.names_, run.folder);
  return log;
}

void FailedLog::renumber(const std::vector<Test>& ours, const CTestRun& run) const {
  std::string content;
  std::set<std::string> missing = names_;
  const auto add = [&](size_t number, const std::string& name, Strings cases = {}) {
    cases.push_back(name);
    if (names_.count(cases.front()) != 0) content += cat(number, ":", name, "\n");
    for (const std::string& done : cases) missing.erase(done);
  };
  for (size_t i = 0; i < ours.size(); ++i) add(i + 1, ours[i].name, ours[i].cases);
  if (!missing.empty()) {
    for (const OtherTest& other : other_tests(run, {})) {
      if (!other.disabled) add(ours.size() + other.number, other.name);
    }
  }
  if (!missing.empty()) {
    const std::string& name = *missing.begin();
    throw Error(cat("cannot rerun ", name, ": ",
                    starts_with(name, kOwnTestPrefix)
                        ? "it stood for cases that did not run, and they can run now"
                        : "there is no such test any more, or it is disabled"),
                "run ctest without --rerun-failed");
  }
  os::write_file(path_, content);
}

}  // namespace gpu_sharding
