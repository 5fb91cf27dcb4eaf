#include "results/runs.h"

#include "base/error.h"
#include "base/suggest.h"

namespace gpu_sharding {
namespace {

using Files = std::vector<const JournalFile*>;

bool begins_another_run(const JournalHeader& next, const JournalHeader& earlier) {
  if (next.purpose != JournalHeader::Purpose::First || next.has_process_of(earlier) ||
      earlier.reruns_cases())
    return false;
  return next.shard_count != earlier.shard_count ||
         (next.host == earlier.host && next.build != earlier.build && !next.build.empty() &&
          !earlier.build.empty()) ||
         next.shares_a_shard(earlier);
}

/// Returns the journals of the folder's latest run. It reads from the oldest to the newest, because
/// going backwards would let an older run's shard fill the gap of a lost one.
Files latest_run(const Files& folder) {
  const auto& name = folder.back()->header.run;
  Files run;
  for (const JournalFile* file : folder) {
    const auto is_left_behind = [&](const JournalFile* earlier) {
      return begins_another_run(file->header, earlier->header);
    };
    if (!name && (file->header.run || has_any(run, is_left_behind))) run.clear();
    if (file->header.run == name) run.push_back(file);
  }
  return run;
}

Files named_run(const std::vector<JournalFile>& files, const std::string& name) {
  Files run;
  Strings names;
  for (const JournalFile& file : files) {
    const auto& own = file.header.run;
    if (own == name) run.push_back(&file);
    if (own && !has(names, *own)) names.push_back(*own);
  }
  if (!run.empty()) return run;
  throw Error(cat("there are no results of the run ", quote(name)),
              names.empty() ? "no run here has a name" : suggest(name, names, "the runs are"));
}

Files latest_of_each_folder(const std::vector<JournalFile>& files) {
  std::map<std::string, Files> folders;
  for (const JournalFile& file : files) folders[file.folder].push_back(&file);
  Files run;
  for (const auto& [folder, own] : folders) {
    for (const JournalFile* file : latest_run(own)) run.push_back(file);
    if (run.front()->header.run == run.back()->header.run) continue;
    const auto describe = [](const JournalFile* file) {
      return cat(file->path, " is of ",
                 file->header.run ? quote(file->header.run.value_or("")) : "a run without a name");
    };
    throw Error(cat("the latest results are of different runs: ", describe(run.front()), ", and ",
                    describe(run.back())),
                "choose one with --run <name>");
  }
  std::sort(run.begin(), run.end());
  return run;
}

/// Throws if a file that the user named directly is not of the chosen run, because the user meant
/// it to count.
void refuse_leaving_out(const Strings& paths, const std::vector<JournalFile>& all,
                        const Files& run) {
  for (const JournalFile& file : all) {
    if (!has(paths, file.path) || has(run, &file)) continue;
    throw Error(cat(file.path, " and ", run.back()->path, " are of different runs"),
                "merge each run by itself, or name their folder for the latest");
  }
}

/// `ctest --rerun-failed` continues the run before it, even if it is not told that run's name.
void name_reruns(std::vector<JournalFile>& files) {
  std::map<std::string, std::optional<std::string>> latest_names;
  for (auto& [path, start, folder] : files) {
    auto& latest = latest_names[folder];
    if (start.reruns_cases() && !start.run) start.run = latest;
    latest = start.run;
  }
}

}  // namespace

Strings damage_since(const std::vector<FoundJournals::Unreadable>& files,
                     const JournalHeader& first) {
  Strings messages;
  for (const auto& [path, message, order] : files) {
    if (!order || order >= order_of_id(first.id)) messages.push_back(message);
  }
  return messages;
}

Run choose_run(FoundJournals found, const Strings& paths, const std::optional<std::string>& name,
               const std::function<Journal(const JournalFile&)>& read) {
  if (found.files.empty()) throw Error("damaged results: " + found.unreadable.front().message);
  name_reruns(found.files);
  const Files files = name ? named_run(found.files, *name) : latest_of_each_folder(found.files);
  if (!name) refuse_leaving_out(paths, found.files, files);
  Run run{files.front()->header.run, {}, {}, found.files.size() - files.size()};
  for (const JournalFile* file : files) run.journals.push_back(read(*file));
  run.damage = damage_since(found.unreadable, files.front()->header);
  return run;
}

std::vector<std::vector<JournalFile>> split_into_runs(std::vector<JournalFile> files) {
  name_reruns(files);
  std::vector<std::vector<JournalFile>> runs;
  std::map<std::optional<std::string>, size_t> latest;
  for (JournalFile& file : files) {
    const JournalHeader& next = file.header;
    const auto is_left_behind = [&](const JournalFile& earlier) {
      return next.build_name == earlier.header.build_name &&
             next.device_kinds == earlier.header.device_kinds &&
             begins_another_run(next, earlier.header);
    };
    size_t& number = latest.try_emplace(next.run, runs.size()).first->second;
    if (number < runs.size() && has_any(runs[number], is_left_behind)) number = runs.size();
    if (number == runs.size()) runs.emplace_back();
    runs[number].push_back(std::move(file));
  }
  return runs;
}

Run read_run(const Strings& paths, const std::optional<std::string>& name,
             const std::optional<std::string>& tree_folder) {
  JournalReader reader;
  return choose_run(find_journals(paths, tree_folder), paths, name,
                    [&](const JournalFile& file) { return reader.read(file); });
}

}  // namespace gpu_sharding
