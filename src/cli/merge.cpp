#include "cli/merge.h"

#include "base/number.h"
#include "cli/terminal.h"
#include "project/settings.h"
#include "project/tree.h"
#include "report/merge_json.h"

namespace gpu_sharding {
namespace {

int merge_results(const FlagValues& values) {
  return report_run(results_from(values), chosen_run_name(values.find("--run")), values) ? 0 : 1;
}

/// An empty name is refused, because it may come from a variable that was not set.
Strings expected_lanes_from(const std::string& text) {
  Strings lanes;
  for (const std::string& name : split(text, ',')) lanes.emplace_back(trim(name));
  if (lanes.empty() || has(lanes, "")) {
    throw Error(cat("--expect ", quote(text), ": a lane's name is empty"),
                "list the kinds of device, such as --expect A100,H100");
  }
  return lanes;
}

double factor_from(const std::string& text) {
  const auto factor = parse_float(text);
  if (factor > 1.0) return factor.value_or(1);
  throw Error(cat("--slower-than ", quote(text), ": this is no factor above 1"),
              "for a fifth more time, give 1.2");
}

}  // namespace

std::vector<Flag> report_flags() {
  return {
      {"--expect", "KIND,...", "Fail unless each of these lanes has results, such as A100,H100"},
      {"--baseline", "PATH", "Tell new failures from those in an earlier run's results"},
      {"--allow-old-failures", "", "Pass although cases fail that failed in the baseline"},
      {"--slower-than", "FACTOR", "Fail if a case is so much slower than in the baseline"},
      {"--junit", "FILE", "Write JUnit XML, with every case"},
      {"--html", "FILE", "Write a report as one page"},
      {"--markdown", "FILE", "Write a summary for a CI job's page"},
      {"--timings", "FILE", "Write a timings file, or bring one up to date"},
      {"--json", "", "Print JSON"}};
}

MergeOptions merge_options_from(const FlagValues& values) {
  for (const char* flag : {"--allow-old-failures", "--slower-than"}) {
    if (values.has(flag) && !values.has("--baseline"))
      throw Error(cat(flag, " needs a run to compare with"), "add --baseline <its results>");
  }
  Expectations expectations;
  if (const auto text = values.find("--expect")) expectations.lanes = expected_lanes_from(*text);
  if (const auto text = values.find("--slower-than")) expectations.slower_than = factor_from(*text);
  expectations.allows_old_failures = values.has("--allow-old-failures");
  return {expectations,          values.find("--baseline"), values.find("--junit"),
          values.find("--html"), values.find("--markdown"), values.find("--timings")};
}

Strings results_from(const FlagValues& values) {
  const Strings& paths = values.all("results");
  return paths.empty() ? Strings{results_folder(locate_tree(std::nullopt).manifest)} : paths;
}

bool report_run(const Strings& paths, const std::optional<std::string>& name,
                const FlagValues& values) {
  const auto show = [&](const Merged& merged, const FailureGroups& groups) {
    os::print(values.has("--json") ? merge_json_text(merged, groups)
                                   : merge_text(merged, groups, style_for(), os::clock_seconds()));
  };
  return merge_and_report(paths, name, merge_options_from(values), show, [](std::string_view note) {
    os::print_error(cat("Note: ", printable(note), "\n"));
  });
}

Verb merge_verb() {
  std::vector<Flag> flags = report_flags();
  flags.push_back(
      {"--run", "NAME", "The run to merge; by default GPU_SHARDING_RUN, or the latest"});
  flags.push_back({"results", "[PATH]...", "Folders or files of results; by default this tree's",
                   Flag::Occurs::Repeatedly});
  return {"merge", "Check that every planned case ran once and passed, and write reports", flags,
          merge_results};
}

}  // namespace gpu_sharding
