#include "results/trends.h"

#include "base/error.h"

namespace gpu_sharding {
namespace {

void add_result(Trend& trend, const History& history, size_t run) {
  ++trend.runs;
  const bool has_failed = history.verdict == FinalVerdict::Failed;
  if (has_failed || history.is_flaky()) {
    ++(has_failed ? trend.failed : trend.flaky);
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
      if (entry.verdict() == FinalVerdict::Skipped || entry.verdict() == FinalVerdict::Missing ||
          entry.history.is_reused())
        continue;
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
