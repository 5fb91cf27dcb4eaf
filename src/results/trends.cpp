#include "results/trends.h"

#include "base/error.h"

namespace gpu_sharding {
namespace {

bool was_tried(const History& history) {
  const Attempt* last = history.decisive();
  if (history.verdict == FinalVerdict::Missing)
    return last != nullptr && last->stage == Attempt::Stage::Killed && !history.was_cut_off;
  return history.verdict != FinalVerdict::Skipped && !history.is_reused();
}

void add_result(Trend& trend, const History& history, size_t run) {
  ++trend.runs;
  const bool has_failed = history.verdict >= FinalVerdict::Missing;
  if (has_failed || history.failed_before()) {
    ++(history.is_flaky() ? trend.flaky : trend.failed);
    trend.since = trend.since.value_or(run);
  }
  trend.failing_since =
      has_failed ? std::optional(trend.failing_since.value_or(run)) : std::nullopt;
  if (!has_failed) trend.last_passed = run;
}

}  // namespace

void Trends::add(const Merged& merged) {
  for (const Lane& lane : merged.lanes) {
    for (const MergedCase& entry : lane.cases) {
      if (!was_tried(entry.history)) continue;
      add_result(by_lane[lane.name][std::string(entry.name)], entry.history, runs.size());
    }
  }
  for (const Journal& journal : merged.run->journals)
    notes.insert(notes.end(), journal.damage.begin(), journal.damage.end());
  runs.push_back({merged.run->name, merged.run->journals.front().header->began});
}

Trends read_trends(const Strings& paths, const std::optional<std::string>& tree_folder) {
  FoundJournals found = find_journals(paths, tree_folder);
  if (found.files.empty()) throw Error("damaged results: " + found.unreadable.front().message);
  Trends trends;
  for (const auto& file : found.unreadable) trends.notes.push_back(file.message);
  for (const std::vector<JournalFile>& files : split_into_runs(std::move(found.files))) {
    JournalReader reader;
    Run run{files.front().header.run, {}};
    try {
      for (const JournalFile& file : files) run.journals.push_back(reader.read(file));
      trends.add(merge_run(run));
    } catch (const Error& error) {
      trends.notes.push_back(cat(files.front().path, " was left out: ", error.message));
    }
  }
  return trends;
}

}  // namespace gpu_sharding
