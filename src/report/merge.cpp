#include "report/merge.h"

#include <set>

#include "base/number.h"
#include "report/mishaps.h"
#include "report/narrowing.h"
#include "report/wording.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

constexpr size_t kMostNamed = 10;

/// Returns text such as `ctest -L L0, 8 shards, plan 232478cfe7, under the wrapper valgrind`.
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
        std::all_of(replaced.begin(), replaced.end(),
                    [&](const Attempt* own) { return own->start == last->start; }))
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
  const MergedCase& example = group.quickest();
  const Attempt& attempt = *example.history.decisive();
  const std::string& note = attempt.outcome.note;
  Strings lines = {cat(group.failures.size() > 1 ? "quickest: " : "", example.name),
                   note.substr(0, note.find('\n')), attempt.command().value_or("")};
  if (const auto folder = attempt.folder()) lines.push_back("its folder: " + *folder);
  if (group.can_be_narrowed) lines.push_back("to find the cause: " + narrow_command(example.name));
  return cat("\n", style.strong(printable(cat(group.matrix, ": ", group.sentence()))), "\n",
             printable(indented(group.remarks, 4) + indented(lines, 4)));
}

std::string lane_text(const Lane& lane, const FailureGroups& groups, Style style) {
  constexpr size_t kMostGroups = 30;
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
  for (const auto& [check, message, items, hint] : lane.failed_checks) {
    text += cat("\n", style.bad(printable(message)), items.empty() ? "" : ":", "\n",
                printable(indented(shortened(items, kMostNamed), 4) +
                          (hint.empty() ? "" : indented({hint}, 2))));
  }
  size_t count = 0;
  for (const FailureGroup& group : groups) {
    if (group.lane == &lane && ++count <= kMostGroups) text += group_text(group, style);
  }
  if (count > kMostGroups)
    text += cat("\nand ", count_of(count - kMostGroups, "more group"), "; see --html\n");
  return text;
}

/// Returns text such as `PASSED. 72 cases: 70 passed, 2 skipped.`
std::string verdict_text(bool passes, const VerdictCounts& counts, Style style) {
  Strings parts;
  size_t cases = 0;
  for (size_t verdict = 0; verdict < kFinalVerdicts; ++verdict) {
    if (counts[verdict] == 0) continue;
    cases += counts[verdict];
    parts.push_back(cat(with_commas(counts[verdict]), " ",
                        final_verdict_name(static_cast<FinalVerdict>(verdict))));
  }
  return cat(passes ? style.good("PASSED") : style.bad("FAILED"), ". ", count_of(cases, "case"),
             parts.empty() ? "" : ": ", join(parts, ", "), ".\n");
}

}  // namespace

std::optional<std::string> filters_text(const Lane& lane) {
  const std::string filters = lane.reference->filters.value_or("");
  const std::string& directory = lane.reference->directory;
  const std::string text =
      cat(filters.empty() ? "" : " ", filters, directory.size() > 1 ? " in " + directory : "");
  return text.empty() ? std::nullopt : std::optional("ctest" + text);
}

Strings wrappers_of(const Lane& lane) {
  std::set<std::string> wrappers;
  for (const Journal* journal : lane.journals) wrappers.insert(journal->header->wrapper);
  wrappers.erase("");
  return {wrappers.begin(), wrappers.end()};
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
    text += lane_text(lane, groups, style);
  }
  return cat(text, has_lanes || !merged.passes() ? "\n" : "", verdicts,
             verdict_text(merged.passes(), merged.counts(), style));
}

}  // namespace gpu_sharding
