#include "results/baseline.h"

#include "base/error.h"
#include "base/number.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

const Lane* counterpart_of(const Lane& lane, const Merged& baseline) {
  for (const Lane& before : baseline.lanes) {
    if (before.name == lane.name) return &before;
  }
  // Version 1 of the results names no build, unless the tree has several configurations.
  for (const Lane& before : baseline.lanes) {
    if (before.reference->version == 1 && before.name == lane.starts.kind()) return &before;
  }
  return nullptr;
}

std::set<std::string_view> cases_on_bad_devices(const Lane& lane) {
  std::set<std::string_view> names;
  for (const FailedCheck& failed : lane.failed_checks) {
    if (failed.check == Check::BadDevice) names.insert(failed.items.begin(), failed.items.end());
  }
  return names;
}

Change change_of(const MergedCase& now, const MergedCase& failed_before) {
  const Attempt* attempt = now.history.decisive();
  const Attempt& earlier = *failed_before.history.decisive();
  if (attempt == nullptr || attempt->start->wrapper != earlier.start->wrapper ||
      (attempt->device() != earlier.device() && !attempt->is_reused))
    return now.change;
  if (now.verdict() == FinalVerdict::Failed) return Change::Old;
  return now.verdict() == FinalVerdict::Passed && !now.history.is_flaky() ? Change::Fixed
                                                                          : Change::None;
}

void mark_changes(Lane& lane, const Lane& before) {
  const NameIndex positions = lane.index();
  const auto doubtful = cases_on_bad_devices(before);
  size_t untried = 0;
  for (const MergedCase& earlier : before.cases) {
    const auto position = positions.find(earlier.name);
    MergedCase* entry = position ? &lane.cases[*position] : nullptr;
    if (entry != nullptr) entry->in_baseline = earlier.verdict();
    if (earlier.verdict() != FinalVerdict::Failed || doubtful.count(earlier.name) != 0) continue;
    if (entry != nullptr) entry->change = change_of(*entry, earlier);
    if (entry == nullptr || entry->verdict() == FinalVerdict::Skipped) ++untried;
  }
  if (untried > 0)
    lane.notes.push_back(count_of(untried, "case") + " that failed in the baseline did not run");
  if (const size_t missing = before.count(FinalVerdict::Missing))
    lane.notes.push_back("the baseline lacks the results of " + count_of(missing, "planned case"));
}

}  // namespace

Run read_baseline(const std::string& path, const Run& current) {
  if (!os::is_folder(path) && !os::is_file(path))
    throw Error("there is no such folder or file",
                "if there is no earlier run, give an empty folder");
  FoundJournals found = find_any_journals({path});
  if (found.files.empty() && found.unreadable.empty()) return {};
  const auto is_current = [&](const JournalFile& file) {
    return has_any(current.journals,
                   [&](const Journal& own) { return own.header->id == file.header.id; });
  };
  auto& files = found.files;
  erase_where(files, is_current);
  if (files.empty() && found.unreadable.empty()) {
    throw Error("it holds only the results that are being merged",
                "give the results of an earlier run, and keep them out of the merged folders");
  }
  JournalReader reader;
  try {
    return choose_run(std::move(found), {}, std::nullopt,
                      [&](const JournalFile& file) { return reader.read(file); });
  } catch (const Error& error) {
    throw Error(error.message, "give a folder that has the results of one run");
  }
}

const Lane* compare_with_baseline(Lane& lane, const Merged& baseline) {
  for (MergedCase& entry : lane.cases) {
    if (entry.verdict() == FinalVerdict::Failed) entry.change = Change::New;
  }
  const Lane* before = counterpart_of(lane, baseline);
  if (before != nullptr) {
    mark_changes(lane, *before);
  } else {
    lane.notes.emplace_back("the baseline has no results of this lane, so any failure is new");
  }
  return before;
}

}  // namespace gpu_sharding
