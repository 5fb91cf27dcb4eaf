#include "ctest/rerun.h"

#include "ctest/batch_test.h"
#include "ctest/closing_orders.h"
#include "ctest/tests.h"
#include "declare/names.h"
#include "os/files.h"

namespace gpu_sharding {

std::optional<FailedLog> FailedLog::find(const CTestRun& run) {
  if (!run.invocation.reruns_failed) return std::nullopt;
  if (!run.started_there) {
    throw Error("cannot rerun failed tests from outside the build tree: their numbers may differ",
                "name the tests with ctest -R");
  }
  FailedLog log;
  log.folder_ = run.folder;
  for (const std::string& path : os::entries_by_age(run.logs())) {
    if (starts_with(path, run.logs() + "/LastTestsFailed")) log.paths_.push_back(path);
  }
  if (log.paths_.empty()) log.paths_ = {run.logs() + "/LastTestsFailed.log"};
  log.text_ = os::read_file_if_readable(log.paths_.back()).value_or("");
  log.names_.insert(run.recorded_failures.begin(), run.recorded_failures.end());
  for (const std::string& line : split(log.text_, '\n')) {
    if (!contains(line, ":")) continue;
    for (std::string& name : cases_of_test(line.substr(line.find(':') + 1), run.folder))
      log.names_.insert(std::move(name));
  }
  if (!log.names_.empty()) return log;
  // An older list must not take the place of the empty one.
  if (log.paths_.size() > 1) log.write("");
  return std::nullopt;
}

void FailedLog::write(const std::string& text) const {
  for (const std::string& path : paths_) os::write_file(path, text);
}

std::vector<bool> FailedLog::renumber(const Tests& ours, const Filters& filters) const {
  // With empty lists, CTest selects every test that it gives a number to.
  std::vector<ListedTest> listed;
  write("");
  try {
    listed = filters.ask({stand_ins_for(ours), Question::Scope::Rerun});
  } catch (...) {
    write(text_);
    throw;
  }
  std::string text;
  std::vector<bool> selected(ours.size());
  std::set<std::string> missing = names_;
  for (size_t at = 0; at < listed.size(); ++at) {
    const auto& [name, stand_in, disabled] = listed[at];
    const std::string adopted = stand_in ? ours.at(*stand_in).adopted_case : "";
    const Strings cases = adopted.empty() ? cases_of_test(name, folder_) : Strings{adopted};
    if (disabled || name == kClosingTest || names_.count(cases[0]) + names_.count(name) == 0)
      continue;
    text += cat(at + 1, ":", name, "\n");
    if (stand_in) selected[*stand_in] = true;
    for (const std::string& done : cases) missing.erase(done);
    missing.erase(name);
  }
  write(missing.empty() ? text : text_);
  if (missing.empty()) return selected;
  const std::string& name = *missing.begin();
  throw Error(cat("cannot rerun ", name, ": ",
                  starts_with(name, kOwnTestPrefix)
                      ? "it stood for cases that did not run"
                      : "there is no such test any more, it is disabled, or -E excludes it"),
              "run ctest without --rerun-failed");
}

}  // namespace gpu_sharding
