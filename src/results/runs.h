#pragma once

#include "journal/reader.h"

namespace gpu_sharding {

/// The journals of one run.
struct Run {
  std::optional<std::string> name;
  std::vector<Journal> journals;  ///< The oldest is first.
  Strings damage = {};            ///< What is wrong with unreadable files that may be the run's.
  size_t older_starts = 0;        ///< How many files were left out as those of other runs.
};

/// Returns what is wrong with each of these files that may be of the run that began with `first`.
Strings damage_since(const std::vector<FoundJournals::Unreadable>& files,
                     const JournalHeader& first);

/// Chooses the journals of the run of this name, or else those of the latest run of each folder.
/// Throws if those are different runs. `read` reads a chosen journal, and nothing else reads a
/// file.
///
/// Without names, a folder's next run begins when a shard starts again and is no deliberate rerun,
/// when the number of shards changes, or when the test programs were built anew.
Run choose_run(FoundJournals found, const Strings& paths, const std::optional<std::string>& name,
               const std::function<Journal(const JournalFile&)>& read);

/// Sorts journals into all their runs, by the time at which each began. Starts of one name are one
/// run, until a lane starts a shard again without declaring a rerun.
std::vector<std::vector<JournalFile>> split_into_runs(std::vector<JournalFile> files);

/// Does what `choose_run` does for the journals that these paths name or hold, as `find_journals`
/// finds them.
Run read_run(const Strings& paths, const std::optional<std::string>& name,
             const std::optional<std::string>& tree_folder = {});

}  // namespace gpu_sharding
