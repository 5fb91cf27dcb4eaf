#include "results/notes.h"

#include <set>

#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

void note_devices(Strings& notes, const Merged& merged) {
  std::set<std::string> devices;
  for (const MergedCase& entry : merged.cases) {
    for (const Attempt* attempt : entry.history.counting) {
      if (const auto& device = attempt->device) devices.insert(*device);
    }
  }
  if (devices.size() < 2) return;
  notes.push_back("each case ran on only one of " +
                  join(Strings(devices.begin(), devices.end()), ", "));
}

void note_skipped_shards(Strings& notes, const Merged& merged) {
  std::map<uint32_t, bool> all_skipped;
  for (const MergedCase& entry : merged.cases) {
    if (!entry.planned || merged.roster.matrices[entry.planned->matrix].is_fixture) continue;
    all_skipped.try_emplace(entry.planned->shard, true).first->second &=
        entry.verdict() == FinalVerdict::Skipped;
  }
  std::vector<uint32_t> shards;
  for (const auto& [shard, skipped] : all_skipped) {
    if (skipped) shards.push_back(shard);
  }
  if (shards.empty() || shards.size() == all_skipped.size()) return;
  notes.push_back(
      cat("every case of ", shards_text(shards, merged.reference->shard_count), " skipped itself"));
}

void note_difference(Strings& notes, const Merged& merged, std::string JournalHeader::*field,
                     const char* what) {
  const JournalHeader& reference = *merged.reference;
  std::set<uint32_t> shards;
  for (const Journal* journal : merged.journals) {
    const JournalHeader& start = *journal->header;
    if (start.selection && start.*field != reference.*field)
      shards.insert(start.shards.begin(), start.shards.end());
  }
  if (shards.empty()) return;
  notes.push_back(cat(shards_text({shards.begin(), shards.end()}, reference.shard_count), " had ",
                      what, " than ", shards_text(reference.shards, reference.shard_count)));
}

}  // namespace

Strings notes_on(const Merged& merged) {
  Strings notes;
  note_devices(notes, merged);
  note_skipped_shards(notes, merged);
  // Machines that each build the same source can get different programs.
  note_difference(notes, merged, &JournalHeader::programs, "other test programs");
  note_difference(notes, merged, &JournalHeader::wrapper, "another wrapper");
  return notes;
}

}  // namespace gpu_sharding
