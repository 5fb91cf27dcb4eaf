#include "journal/reader.h"

#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "os/big_files.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

void add_file(FoundJournals& found, const std::string& path, const std::string& folder) {
  try {
    std::string first;
    os::for_each_line(path, [&](std::string_view line) {
      first = line;
      return false;
    });
    if (first.empty()) throw Error("it is empty, as when ctest starts on a full disk");
    found.files.push_back({path, header_from_line(first), folder});
  } catch (const Error& error) {
    // A smaller number is no time of this century, so a user has named the file.
    const auto order = order_of_id(split(path, '/').back());
    found.unreadable.push_back(
        {path, cat(path, ":1: ", error.message, error.hint.empty() ? "" : "; ", error.hint),
         order > 1'000'000'000'000 ? order : std::nullopt});
  }
}

void add_folder(FoundJournals& found, const std::string& folder) {
  for (const std::string& path : os::entries_by_age(folder)) {
    if (contains(path.substr(folder.size() - 1), "/.")) continue;
    if (!os::is_file(path)) {
      add_folder(found, path);
    } else if (ends_with(path, ".jsonl")) {
      add_file(found, path, os::absolute_path(folder));
    }
  }
}

void add_path(FoundJournals& found, const std::string& path,
              const std::optional<std::string>& tree_folder) {
  if (os::is_file(path)) return add_file(found, path, os::parent_path(os::absolute_path(path)));
  add_folder(found, path);
  for (const std::string& refugee :
       tree_folder ? os::entries_by_age(refuge_for(path, *tree_folder)) : Strings())
    add_file(found, refugee, os::absolute_path(path));
}

FoundJournals in_order(FoundJournals found) {
  auto& files = found.files;
  sort_by(files, [](const JournalFile& a, const JournalFile& b) {
    if (a.header.id == b.header.id) return os::file_size(a.path) > os::file_size(b.path);
    return std::tuple(order_of_id(a.header.id), a.header.began, std::string_view(a.header.id)) <
           std::tuple(order_of_id(b.header.id), b.header.began, std::string_view(b.header.id));
  });
  const auto is_copy = [](const JournalFile& a, const JournalFile& b) {
    return a.header.id == b.header.id;
  };
  files.erase(std::unique(files.begin(), files.end(), is_copy), files.end());
  return found;
}

/// Puts each case's records in the place of the attempts that they are about.
class AttemptCollector {
 public:
  explicit AttemptCollector(Journal& journal) : journal_(journal), last_(journal.last_attempts()) {}

  void add(Attempt attempt) {
    std::deque<Attempt>& attempts = journal_.attempts;
    attempt.start = journal_.header.get();
    attempt.circumstances =
        shared_.try_emplace(*attempt.circumstances, attempt.circumstances).first->second;
    const auto last = last_.find(attempt.name);
    if (last && attempt.stage != Attempt::Stage::Provisional &&
        (attempt.stage == Attempt::Stage::Amending ||
         attempts[*last].stage == Attempt::Stage::Provisional)) {
      attempts[*last] = std::move(attempt);
    } else {
      attempts.push_back(std::move(attempt));
      last_.put(attempts.size() - 1);
    }
  }

  void add(Retirement retirement) {
    for (const std::string& name : retirement.cases) {
      if (const auto last = last_.find(name)) journal_.attempts[*last].is_void = true;
    }
    for (Retirement& known : journal_.retirements) {
      if (known.device != retirement.device || known.model != retirement.model) continue;
      known.cases.insert(known.cases.end(), retirement.cases.begin(), retirement.cases.end());
      return;
    }
    journal_.retirements.push_back(std::move(retirement));
  }

 private:
  Journal& journal_;
  NameIndex last_;
  std::map<Circumstances, std::shared_ptr<const Circumstances>> shared_;
};

}  // namespace

std::string refuge_for(const std::string& results, const std::string& tree_folder) {
  const std::string real = os::real_path(results);
  return cat(tree_folder, "/.unrecorded/",
             hash_text(real.empty() ? os::absolute_path(results) : real) / 2);
}

FoundJournals find_journals(const Strings& paths, const std::optional<std::string>& tree_folder) {
  FoundJournals found;
  for (const std::string& path : paths) {
    const size_t before = found.files.size() + found.unreadable.size();
    add_path(found, path, tree_folder);
    if (found.files.size() + found.unreadable.size() == before) {
      throw Error(cat(path, " holds no results"),
                  "ctest writes them to <build>/gpu-sharding/results, or GPU_SHARDING_RESULTS");
    }
  }
  return in_order(std::move(found));
}

FoundJournals find_any_journals(const Strings& paths) {
  FoundJournals found;
  for (const std::string& path : paths) add_path(found, path, std::nullopt);
  return in_order(std::move(found));
}

NameIndex Journal::last_attempts() const {
  NameIndex index([this](size_t at) { return std::string_view(attempts[at].name); });
  for (size_t at = 0; at < attempts.size(); ++at) index.put(at);
  return index;
}

Strings Journal::alarms() const {
  Strings all = header->alarms;
  all.insert(all.end(), closing.alarms.begin(), closing.alarms.end());
  return all;
}

Programs Journal::programs() const {
  Programs all;
  for (const Attempt& attempt : attempts) {
    for (const auto& [name, identity] : attempt.programs()) all[name] = identity;
  }
  return all;
}

double Journal::ended() const {
  double latest = header->began;
  for (const Attempt& attempt : attempts)
    latest = std::max(latest, attempt.began + attempt.outcome.seconds.value_or(0));
  return latest;
}

std::shared_ptr<const Roster> JournalReader::roster_from(std::string_view line,
                                                         const JournalHeader& header) {
  if (roster_hash(line) != header.roster_hash)
    throw Error("the list of planned cases is not as it was written");
  auto& roster = rosters_[cat(header.roster_hash, " ", line.size(), " ", header.shard_count)];
  if (!roster)
    roster = std::make_shared<Roster>(roster_from_text(line, header.version, header.shard_count));
  return roster;
}

void JournalReader::limit_output(Attempt& attempt, const std::string& path, size_t line) {
  constexpr size_t kMostKeptOutput = size_t{32} << 20U;
  constexpr size_t kLongestFirstLine = 160;
  auto& output = attempt.outcome.output;
  if (!output) return;
  if (attempt.outcome.verdict != Verdict::Failed) {
    if ((kept_of_skips_ += output->size()) > kMostKeptOutput / 8) output = {};
  } else if ((kept_output_ += output->size()) > kMostKeptOutput) {
    output = cat(first_line(trim(*output)).substr(0, kLongestFirstLine),
                 "\n[a report holds 32 MiB of output; the rest is in ", path, ":", line, "]");
  }
}

Journal JournalReader::read(const JournalFile& file, const LineSource& lines) {
  constexpr size_t kLongestMessage = 200;
  const auto header = std::make_shared<JournalHeader>(file.header);
  Journal journal{file.path, header};
  AttemptCollector attempts(journal);
  size_t number = 0;
  bool is_past_roster = false;
  const auto take = [&](std::string_view line) {
    if (number == 1 || line.empty()) return;
    if (!std::exchange(is_past_roster, true)) {
      journal.roster = roster_from(line, file.header);
      return;
    }
    Record record = record_from_line(line, file.header);
    if (auto* attempt = std::get_if<Attempt>(&record)) {
      limit_output(*attempt, file.path, number);
      if (keys_ == Keys::Drop) attempt->key = {};
      attempts.add(std::move(*attempt));
    } else if (auto* fault = std::get_if<Fault>(&record)) {
      journal.faults.push_back(std::move(*fault));
    } else if (const auto* exit = std::get_if<CleanExit>(&record)) {
      journal.clean_exits.push_back(exit->process);
    } else if (const auto* doubtful = std::get_if<DoubtfulExit>(&record)) {
      journal.doubtful_exits.push_back(doubtful->process);
    } else if (auto* retirement = std::get_if<Retirement>(&record)) {
      attempts.add(std::move(*retirement));
    } else {
      journal.closing = std::move(std::get<Closing>(record));
    }
  };
  const auto take_next = [&](std::string_view line) {
    try {
      ++number;
      take(trim(line));
      journal.is_cut_short = journal.is_cut_short && trim(line).empty();
    } catch (const Error& error) {
      journal.is_cut_short = !ends_with(trim(line), "}");
      journal.damage.push_back(
          cat(file.path, ":", number, ": ", error.message.substr(0, kLongestMessage)));
    }
    return true;
  };
  lines(take_next);
  header->shards = journal.closing.shards.value_or(header->shards);
  if (!is_past_roster)
    journal.damage.push_back(file.path + ":2: the list of planned cases is missing");
  return journal;
}

Journal JournalReader::read(const JournalFile& file) {
  return read(file, [&](const auto& take) { os::for_each_line(file.path, take); });
}

size_t count_attempts(const JournalFile& file) {
  size_t attempts = 0;
  os::for_each_line(file.path, [&](std::string_view line) {
    attempts += starts_with(line, R"({"name":)") ? 1U : 0U;
    return true;
  });
  return attempts;
}

}  // namespace gpu_sharding
