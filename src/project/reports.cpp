#include "project/reports.h"

#include "base/error.h"
#include "os/environment.h"
#include "os/files.h"
#include "project/tree.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "results/baseline.h"
#include "results/timings.h"

namespace gpu_sharding {
namespace {

void write_timings(const std::string& path, const Merged& merged, const Sink& warn) {
  TimingsByKind timings(1);
  try {
    if (os::is_file(path)) timings = timings_from_text(os::read_text_file(path));
  } catch (const Error& error) {
    throw Error(cat(path, ": ", error.message), "it was left as it is; remove it to start anew");
  }
  for (const std::string& note : update_timings(timings, merged)) warn(cat(path, ": ", note));
  os::write_file(path, timings_to_text(timings));
}

/// Throws if a report's path looks like results. If the flag's value is forgotten, the next
/// argument takes its place, and that results file would be overwritten. A device such as
/// `/dev/stdout` would be replaced, and not written to.
void refuse_results_as_output(const char* flag, const std::optional<std::string>& path) {
  if (path && (ends_with(*path, ".jsonl") || os::is_folder(*path) || starts_with(*path, "/dev/")))
    throw Error(cat(flag, " ", *path, ": this is no name for a report"), "name the file to write");
}

/// Reads the baseline's journals into `run`, to which the result refers.
Merged merge_baseline(const std::string& path, const Run& current, Run& run) {
  try {
    run = read_baseline(path, current);
    return run.journals.empty() ? Merged() : merge_run(run);
  } catch (const Error& error) {
    throw Error(cat("--baseline ", path, ": ", error.message), error.hint);
  }
}

}  // namespace

std::optional<std::string> chosen_run_name(const std::optional<std::string>& name) {
  const auto variable = os::variable("GPU_SHARDING_RUN");
  return name || variable == "" ? name : variable;
}

bool merge_and_report(const Strings& paths, const std::optional<std::string>& name,
                      const MergeOptions& options,
                      const std::function<void(const Merged&, const FailureGroups&)>& show,
                      const Sink& warn) {
  refuse_results_as_output("--junit", options.junit);
  refuse_results_as_output("--html", options.html);
  refuse_results_as_output("--markdown", options.markdown);
  Run run;
  Run earlier_run;
  Merged merged;
  Merged baseline;
  try {
    run = read_run(paths, name, own_tree_folder());
    Expectations expectations = options.expectations;
    if (options.baseline) {
      baseline = merge_baseline(*options.baseline, run, earlier_run);
      expectations.baseline = &baseline;
    }
    merged = merge_run(run, expectations);
  } catch (const Error&) {
    for (const auto& path : {options.junit, options.html, options.markdown})
      os::remove_file(path.value_or(""));
    throw;
  }
  const FailureGroups groups = group_failures(merged);
  show(merged, groups);
  if (options.junit) os::write_file(*options.junit, junit_text(merged));
  if (options.html) os::write_file(*options.html, html_text(merged, groups));
  if (options.markdown) os::write_file(*options.markdown, markdown_text(merged, groups));
  if (options.timings) write_timings(*options.timings, merged, warn);
  return merged.passes();
}

}  // namespace gpu_sharding
