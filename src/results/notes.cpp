#include "results/notes.h"

#include <set>

#include "base/number.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

void note_devices(Strings& notes, const Lane& lane) {
  std::set<std::string> devices;
  for (const MergedCase& entry : lane.cases) {
    for (const Attempt* attempt : entry.history.counting) {
      if (const auto& device = attempt->device()) devices.insert(*device);
    }
  }
  if (devices.size() < 2) return;
  notes.push_back("each case ran on only one of " +
                  join(Strings(devices.begin(), devices.end()), ", "));
}

void note_skipped_shards(Strings& notes, const Lane& lane) {
  std::map<uint32_t, bool> all_skipped;
  for (const MergedCase& entry : lane.cases) {
    if (!entry.planned || lane.is_fixture(entry)) continue;
    all_skipped.try_emplace(entry.planned->shard, true).first->second &=
        entry.verdict() == FinalVerdict::Skipped;
  }
  std::vector<uint32_t> shards;
  for (const auto& [shard, skipped] : all_skipped) {
    if (skipped) shards.push_back(shard);
  }
  if (shards.empty() || shards.size() == all_skipped.size()) return;
  notes.push_back(
      cat("every case of ", shards_text(shards, lane.reference->shard_count), " skipped itself"));
}

void note_difference(Strings& notes, const Lane& lane, std::string JournalHeader::*field,
                     const char* what) {
  const JournalHeader& reference = *lane.reference;
  std::set<uint32_t> shards;
  for (const Journal* journal : lane.journals) {
    const JournalHeader& start = *journal->header;
    if (start.selection == reference.selection && start.*field != reference.*field)
      shards.insert(start.shards.begin(), start.shards.end());
  }
  if (shards.empty()) return;
  notes.push_back(cat(shards_text({shards.begin(), shards.end()}, reference.shard_count), " had ",
                      what, " than ", shards_text(reference.shards, reference.shard_count)));
}

void note_other_failures(Strings& notes, const Lane& lane) {
  std::set<std::string> names;
  for (const Journal* journal : lane.journals) {
    // A rerun tries again the tests that failed before it.
    if (journal->header->reruns_cases()) names.clear();
    names.insert(journal->closing.other_failures.begin(), journal->closing.other_failures.end());
  }
  if (names.empty()) return;
  notes.push_back(cat("ctest failed ", count_of(names.size(), "test"),
                      " that GpuSharding does not record, such as ", *names.begin()));
}

}  // namespace

Strings notes_on(const Lane& lane) {
  Strings notes;
  note_devices(notes, lane);
  note_skipped_shards(notes, lane);
  // Machines that each build the same source can get different programs.
  note_difference(notes, lane, &JournalHeader::programs, "other test programs");
  note_difference(notes, lane, &JournalHeader::wrapper, "another wrapper");
  note_other_failures(notes, lane);
  return notes;
}

}  // namespace gpu_sharding
