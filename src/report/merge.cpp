#include "report/merge.h"

#include <set>

#include "base/number.h"
#include "os/environment.h"
#include "report/mishaps.h"
#include "report/narrowing.h"
#include "report/wording.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

constexpr size_t kMostNamed = 10;
constexpr size_t kLongestSaying = 200;

/// Returns text such as `ctest -L L1 in ./gemm`, or nothing if neither a known filter nor a
/// directory narrowed the run.
std::optional<std::string> filters_text(const Lane& lane) {
  const std::string filters = lane.reference->filters.value_or("");
  const std::string& directory = lane.reference->directory;
  const std::string text =
      cat(filters.empty() ? "" : " ", filters, directory.size() > 1 ? " in " + directory : "");
  return text.empty() ? std::nullopt : std::optional("ctest" + text);
}

std::string age_text(double seconds) {
  if (seconds < -60) return cat(format_duration(-seconds), " from now, by another clock");
  if (seconds >= 2 * 86'400) return cat(static_cast<int64_t>(seconds / 86'400), " days ago");
  return seconds < 60 ? "less than a minute ago" : format_duration(seconds) + " ago";
}

std::string heading(const Merged& merged, double now) {
  const Run& run = *merged.run;
  const Lane& first = merged.lanes[0];
  std::string text =
      cat(run.name ? "Run " + *run.name : "Latest run", ": ",
          merged.lanes.size() == 1
              ? lane_facts(first) + (first.starts.devices.empty() ? "" : ", on " + first.name)
              : count_of(merged.lanes.size(), "lane"),
          "; started ", age_text(now - run.journals.front().header->began),
          run.older_starts == 0
              ? ""
              : cat(" (left out: ", count_of(run.older_starts, "file"), " of other runs)"));
  return printable(text) + "\n";
}

std::string reruns_text(const Lane& lane, Style style) {
  size_t again = 0;
  Strings mended;
  for (const MergedCase& entry : lane.cases) {
    const Attempt* last = entry.history.decisive();
    if (last == nullptr || last->is_reused || entry.earlier_verdicts().empty()) continue;
    // Retries and moves from a bad device have lines of their own.
    const Attempts& replaced = entry.history.replaced;
    if (!replaced.empty() && !last->start->repeats && !last->start->reruns_cases() &&
        has_only(replaced, [&](const Attempt* own) { return own->start == last->start; }))
      continue;
    ++again;
    if (entry.history.failed_before() && entry.verdict() < FinalVerdict::Missing)
      mended.emplace_back(entry.name);
  }
  if (again == 0 && lane.rerun_shards.empty()) return "";
  const std::string shards = shards_text(lane.rerun_shards, lane.reference->shard_count);
  return cat(
      style.doubtful("Rerun: "), lane.rerun_shards.empty() ? "" : shards + "; ",
      count_of(again, "case"), " ran again",
      mended.empty() ? "" : cat(", of which ", with_commas(mended.size()), " had failed before:"),
      "\n", printable(indented(shortened(mended, kMostNamed), 4)));
}

std::string group_text(const FailureGroup& group, Style style) {
  const auto [lane, example] = group.quickest();
  const Attempt& attempt = *example->history.decisive();
  Strings lines = {cat(group.failures.size() > 1 ? "quickest: " : "", example->name,
                       group.lanes.size() > 1 ? ", on " + lane->name : ""),
                   std::string(first_line(attempt.outcome.note)), attempt.command().value_or("")};
  const std::string output(trim(without_colours(attempt.outcome.output.value_or(""))));
  if (!output.empty())
    lines.insert(lines.end() - 1,
                 "| " + clipped(output.substr(output.rfind('\n') + 1), kLongestSaying));
  if (const auto folder = attempt.folder()) lines.push_back("its folder: " + *folder);
  if (group.can_be_narrowed) lines.push_back("to find the cause: " + narrow_command(example->name));
  return cat("\n", style.strong(printable(cat(group.matrix, ": ", group.sentence()))), "\n",
             printable(indented(group.remarks, 4) + indented(lines, 4)));
}

std::string groups_text(const FailureGroups& groups, Style style) {
  constexpr size_t kMostGroups = 30;
  std::string text;
  for (size_t at = 0; at < std::min(groups.size(), kMostGroups); ++at)
    text += group_text(groups[at], style);
  if (groups.size() > kMostGroups)
    text += cat("\nand ", count_of(groups.size() - kMostGroups, "more group"), "; see --html\n");
  return text;
}

std::string checks_text(const std::vector<FailedCheck>& checks, Style style) {
  std::string text;
  for (const FailedCheck& failed : checks) {
    text += cat("\n", style.bad(printable(failed.message)), failed.items.empty() ? "" : ":", "\n",
                printable(indented(failed.lines(kMostNamed), 4) +
                          (failed.hint.empty() ? "" : indented({failed.hint}, 2))));
  }
  return text;
}

std::string lane_text(const Lane& lane, Style style) {
  std::string text = reruns_text(lane, style);
  if (lane.reused > 0) {
    text += cat(
        "Reused: ", lane.reused == lane.cases.size() ? "all " : with_commas(lane.reused) + " of ",
        count_of(lane.cases.size(), "case"),
        " had passed before with the same key, and did not run\n");
  }
  text += mishaps_text(lane, style);
  for (const std::string& note : lane.notes)
    text += cat(style.doubtful("Note: "), printable(note), "\n");
  return text + checks_text(lane.failed_checks, style);
}

std::string changed_cases_text(const Merged& merged, Change change, const std::string& title) {
  Strings names;
  for (const Lane& lane : merged.lanes) {
    for (const MergedCase& entry : lane.cases) {
      if (entry.change == change) names.push_back(merged.in_lane(lane, std::string(entry.name)));
    }
  }
  return names.empty() ? ""
                       : cat(title, "\n", printable(indented(shortened(names, kMostNamed), 4)));
}

std::string baseline_text(const Merged& merged, Style style) {
  if (!merged.has_baseline() || merged.expectations.baseline->lanes.empty()) return "";
  const Run& run = *merged.expectations.baseline->run;
  return cat("\nAgainst the baseline, ",
             printable(run_label(run.name, run.journals.front().header->began)), ": ",
             changes_text(merged), ".\n",
             changed_cases_text(merged, Change::New, style.bad("New:")),
             changed_cases_text(merged, Change::Old, style.doubtful("Old:")),
             changed_cases_text(merged, Change::Fixed, style.good("Fixed:")));
}

/// Returns text such as `PASSED. 72 cases: 70 passed, 2 skipped.`
std::string verdict_text(bool passes, const VerdictCounts& counts, Style style) {
  const bool has_failures = counts[static_cast<size_t>(FinalVerdict::Failed)] > 0;
  return cat(passes ? style.good("PASSED") : style.bad("FAILED"),
             passes && has_failures ? ", with only old failures" : "", ". ", counts_text(counts),
             ".\n");
}

}  // namespace

Strings wrappers_of(const Lane& lane) {
  std::set<std::string> wrappers;
  for (const Journal* journal : lane.journals) wrappers.insert(journal->header->wrapper);
  wrappers.erase("");
  return {wrappers.begin(), wrappers.end()};
}

std::string lane_facts(const Lane& lane) {
  const JournalHeader& start = *lane.reference;
  const auto filters = filters_text(lane);
  const Strings wrappers = wrappers_of(lane);
  const auto setting = [&](const char* name, const char* words) {
    return start.input(name).empty() ? "" : cat(words, start.input(name), ", ");
  };
  return cat(filters ? *filters + ", " : "", setting("GPU_SHARDING_WHERE", "where "),
             setting("GPU_SHARDING_BUDGET", "within a budget of "),
             count_of(start.shard_count, "shard"), start.plan.empty() ? "" : ", plan ", start.plan,
             wrappers.empty() ? "" : ", under the wrapper ", join(wrappers, " and "));
}

std::string counts_text(const VerdictCounts& counts) {
  Strings parts;
  size_t cases = 0;
  for (size_t verdict = 0; verdict < kFinalVerdicts; ++verdict) {
    if (counts[verdict] == 0) continue;
    cases += counts[verdict];
    parts.push_back(cat(with_commas(counts[verdict]), " ",
                        final_verdict_name(static_cast<FinalVerdict>(verdict))));
  }
  return cat(count_of(cases, "case"), parts.empty() ? "" : ": ", join(parts, ", "));
}

std::string run_label(const std::optional<std::string>& name, double began) {
  return name ? cat(*name, " (", os::format_time(began), ")")
              : "the run of " + os::format_time(began);
}

std::string changes_text(const Merged& merged) {
  size_t slower = 0;
  for (const Lane& lane : merged.lanes)
    slower += count_where(lane.cases, [](const MergedCase& entry) { return entry.is_slower; });
  return cat(count_of(merged.count(Change::New), "new failure"), ", ",
             with_commas(merged.count(Change::Old)), " old, ",
             with_commas(merged.count(Change::Fixed)), " fixed",
             slower == 0 ? "" : cat(", ", with_commas(slower), " slower"));
}

std::string merge_text(const Merged& merged, const FailureGroups& groups, Style style, double now) {
  const bool has_lanes = merged.lanes.size() > 1;
  std::string text = heading(merged, now);
  std::string verdicts;
  for (const Lane& lane : merged.lanes) {
    const std::string name = printable(lane.name);
    if (has_lanes) {
      text += cat("\n", style.strong("Lane " + name), ": ", printable(lane_facts(lane)), "\n");
      verdicts += cat(name, ": ", verdict_text(lane.failed_checks.empty(), lane.counts, style));
    }
    text += lane_text(lane, style);
  }
  for (const std::string& name : merged.missing_lanes)
    verdicts += cat(printable(name), ": ", style.bad("FAILED"), ". It has no results.\n");
  const std::string findings = groups_text(groups, style) + baseline_text(merged, style) +
                               checks_text(merged.failed_checks(), style);
  return cat(text, findings, has_lanes || !merged.passes() || !findings.empty() ? "\n" : "",
             verdicts, verdict_text(merged.passes(), merged.counts(), style));
}

}  // namespace gpu_sharding
