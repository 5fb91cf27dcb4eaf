#include "project/resumption.h"

#include "results/runs.h"

namespace gpu_sharding {
namespace {

/// Returns the name of something in which the two starts differ, if the later cannot continue the
/// earlier.
std::optional<std::string> difference_between(const JournalHeader& earlier,
                                              const JournalHeader& start) {
  if (earlier.shard_count != start.shard_count) return "the number of shards";
  if (earlier.build_name != start.build_name) return "the build's name";
  if (earlier.device_kinds != start.device_kinds) return "the kind of device";
  if (earlier.wrapper != start.wrapper) return "the wrapper";
  if (earlier.directory != start.directory) return "the directory";
  for (const char* input : {"the declarations", "GPU_SHARDING_SEED"}) {
    if (earlier.input(input) != start.input(input)) return input;
  }
  if (earlier.reruns_cases()) return std::nullopt;
  if (earlier.filters != start.filters) return "the filters";
  return earlier.plan == start.plan ? std::nullopt : std::optional("the plan");
}

/// Returns the other starts of the run, of which those without a name lie in the folder itself.
std::vector<JournalFile> starts_of_run(const JournalHeader& start, const std::string& results) {
  FoundJournals found = find_any_journals({results});
  const auto is_elsewhere = [&](const JournalFile& file) {
    return !start.run && file.folder != results;
  };
  erase_where(found.files, is_elsewhere);
  std::vector<JournalFile> files;
  if (found.files.empty()) return files;
  choose_run(std::move(found), {}, start.run, [&](const JournalFile& file) {
    if (file.header.id != start.id) files.push_back(file);
    return Journal();
  });
  return files;
}

}  // namespace

Resumption find_resumption(const JournalHeader& start, const std::string& results,
                           const std::string& tree_folder) {
  Resumption found;
  Programs programs;
  bool is_finished = false;
  bool was_killed_while_planning = false;
  for (const JournalFile& file : starts_of_run(start, results)) {
    const JournalHeader& earlier = file.header;
    if (!earlier.shares_a_shard(start) && earlier.shard_count == start.shard_count &&
        !earlier.reruns_cases())
      continue;
    if (!earlier.selection) {
      was_killed_while_planning = true;
    } else if (const auto difference = difference_between(earlier, start)) {
      found.obstacle = cat("it differs in ", *difference);
      if (!found.journals.empty() && earlier.build_name == start.build_name)
        found.passes.add_failures(JournalReader().read(file));
    } else {
      const Journal journal = JournalReader(JournalReader::Keys::Keep).read(file);
      for (const auto& [name, identity] : journal.programs()) programs[name] = identity;
      found.passes.add(journal);
      found.journals.push_back(file.path);
      is_finished = has_nothing_left(journal);
    }
  }
  if (start.run) return found;
  if (!ProgramIdentities(tree_folder).changes_since(programs).empty())
    return {{}, {}, true, "a program has changed since, and the run has no name"};
  if (is_finished) found.passes.require_whole_keys();
  found.begins_new_run =
      found.journals.empty() ? found.obstacle || !was_killed_while_planning : is_finished;
  return found;
}

}  // namespace gpu_sharding
