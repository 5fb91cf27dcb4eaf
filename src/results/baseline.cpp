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

/// A line that cannot be read may have been the pass that mended a failure.
const std::string* first_damage(const Merged& baseline) {
  for (const Lane& lane : baseline.lanes) {
    for (const FailedCheck& failed : lane.failed_checks) {
      if (failed.check == Check::Damaged) return failed.items.data();
    }
  }
  return nullptr;
}

/// Returns the failures that may say more of the machine than of their cases.
std::set<std::string_view> doubtful_failures(const Lane& lane) {
  std::set<std::string_view> names;
  for (const FailedCheck& failed : lane.failed_checks) {
    if (failed.check == Check::BadDevice) names.insert(failed.items.begin(), failed.items.end());
  }
  // One night with a missing library must not excuse every later failure.
  bool has_passed = false;
  bool has_passed_on_gpu = false;
  const auto is_on_gpu = [](const MergedCase& entry) {
    return entry.history.decisive()->gpus() > 0;
  };
  for (const MergedCase& entry : lane.cases) {
    if (entry.verdict() != FinalVerdict::Passed || lane.is_fixture(entry)) continue;
    has_passed = true;
    has_passed_on_gpu = has_passed_on_gpu || is_on_gpu(entry);
  }
  for (const MergedCase& entry : lane.cases) {
    if (entry.verdict() == FinalVerdict::Failed &&
        !(is_on_gpu(entry) ? has_passed_on_gpu : has_passed))
      names.insert(entry.name);
  }
  return names;
}

Change change_of(const MergedCase& now, const MergedCase& failed_before) {
  const Attempt* attempt = now.history.decisive();
  const Attempt& earlier = *failed_before.history.decisive();
  if (attempt == nullptr || attempt->start->wrapper != earlier.start->wrapper ||
      attempt->device() != earlier.device() || attempt->is_reused)
    return now.change;
  if (now.verdict() == FinalVerdict::Failed) return Change::Old;
  return now.verdict() == FinalVerdict::Passed && !now.history.is_flaky() ? Change::Fixed
                                                                          : Change::None;
}

void mark_changes(Lane& lane, const Lane& before) {
  const NameIndex positions = lane.index();
  const auto doubtful = doubtful_failures(before);
  size_t untried = 0;
  for (const MergedCase& earlier : before.cases) {
    const auto position = positions.find(earlier.name);
    MergedCase* entry = position ? &lane.cases[*position] : nullptr;
    if (entry != nullptr) entry->in_baseline = earlier.verdict();
    if (earlier.verdict() != FinalVerdict::Failed || doubtful.count(earlier.name) != 0) continue;
    if (entry != nullptr) entry->change = change_of(*entry, earlier);
    if (entry == nullptr || entry->verdict() == FinalVerdict::Skipped || entry->history.is_reused())
      ++untried;
  }
  if (untried > 0)
    lane.notes.push_back(count_of(untried, "case") + " that failed in the baseline did not run");
  if (!doubtful.empty()) {
    lane.notes.push_back(cat("the baseline's verdict on ", count_of(doubtful.size(), "case"),
                             " does not count, because their device or their lane passed nothing"));
  }
  if (const size_t missing = before.count(FinalVerdict::Missing))
    lane.notes.push_back("the baseline lacks the results of " + count_of(missing, "planned case"));
}

/// Removes the starts of `current`, and the earlier tries of a run that it retries. If it is among
/// the files, they are a series of runs, and those after it go too.
void keep_earlier_runs(std::vector<JournalFile>& files, const Run& current) {
  const auto is_current = [&](const JournalFile& file) {
    return has_any(current.journals,
                   [&](const Journal& own) { return own.header->id == file.header.id; });
  };
  const bool is_series = has_any(files, is_current);
  const bool is_retry = has_any(current.journals, [](const Journal& own) {
    return own.header->purpose != JournalHeader::Purpose::First;
  });
  const auto began = order_of_id(current.journals.front().header->id);
  erase_where(files, [&](const JournalFile& file) {
    return is_current(file) || (is_series && order_of_id(file.header.id) > began) ||
           (is_retry && current.name && file.header.run == current.name);
  });
}

}  // namespace

Run read_baseline(const std::string& path, const Run& current) {
  if (!os::is_folder(path) && !os::is_file(path))
    throw Error("there is no such folder or file",
                "if there is no earlier run, give an empty folder");
  FoundJournals found = find_any_journals({path});
  if (found.files.empty() && found.unreadable.empty()) return {};
  if (found.files.empty()) throw Error("damaged results: " + found.unreadable.front().message);
  keep_earlier_runs(found.files, current);
  if (found.files.empty()) {
    throw Error("it holds no run before the one that is being merged",
                "give the results of an earlier run, and keep them out of the merged folders");
  }
  JournalReader reader;
  const std::vector<JournalFile> latest = split_into_runs(std::move(found.files)).back();
  Run run{latest.front().header.run, {}};
  for (const JournalFile& file : latest) run.journals.push_back(reader.read(file));
  run.damage = damage_since(found.unreadable, latest.front().header);
  return run;
}

const Lane* compare_with_baseline(Lane& lane, const Merged& baseline) {
  for (MergedCase& entry : lane.cases) {
    if (entry.verdict() == FinalVerdict::Failed) entry.change = Change::New;
  }
  const Lane* before = counterpart_of(lane, baseline);
  if (const std::string* damage = first_damage(baseline)) {
    lane.notes.push_back("the baseline is damaged, so any failure is new: " + *damage);
  } else if (before != nullptr) {
    mark_changes(lane, *before);
  } else {
    lane.notes.emplace_back("the baseline has no results of this lane, so any failure is new");
  }
  return before;
}

}  // namespace gpu_sharding
