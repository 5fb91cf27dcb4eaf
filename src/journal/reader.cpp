#include "journal/reader.h"

#include "base/error.h"
#include "base/number.h"
#include "journal/roster.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

void add_file(FoundJournals& found, const std::string& path) {
  try {
    found.files.push_back({path, header_from_line(os::read_first_line(path))});
  } catch (const Error& error) {
    const std::string name = split(path, '/').back();
    const auto milliseconds = parse_float(name.substr(0, name.find('-')));
    found.unreadable.push_back(
        {path, cat(path, ":1: ", error.message, error.hint.empty() ? "" : "; ", error.hint),
         milliseconds > 1e12 ? std::optional(milliseconds.value_or(0) / 1000) : std::nullopt});
  }
}

void add_folder(FoundJournals& found, const std::string& folder) {
  for (const std::string& path : os::entries_by_age(folder)) {
    if (contains(path.substr(folder.size() - 1), "/.")) continue;
    if (!os::is_file(path)) {
      add_folder(found, path);
    } else if (ends_with(path, ".jsonl")) {
      add_file(found, path);
    }
  }
}

}  // namespace

FoundJournals find_journals(const Strings& paths) {
  FoundJournals found;
  for (const std::string& path : paths) {
    const size_t before = found.files.size() + found.unreadable.size();
    (os::is_file(path) ? add_file : add_folder)(found, path);
    if (found.files.size() + found.unreadable.size() == before) {
      throw Error(cat(path, " holds no results"),
                  "ctest writes them to <build>/gpu-sharding/results, or GPU_SHARDING_RESULTS");
    }
  }
  auto& files = found.files;
  std::sort(files.begin(), files.end(), [](const JournalFile& a, const JournalFile& b) {
    if (a.header.id == b.header.id) return os::file_size(a.path) > os::file_size(b.path);
    return std::tie(a.header.began, a.header.id) < std::tie(b.header.began, b.header.id);
  });
  const auto is_copy = [](const JournalFile& a, const JournalFile& b) {
    return a.header.id == b.header.id;
  };
  files.erase(std::unique(files.begin(), files.end(), is_copy), files.end());
  return found;
}

size_t count_attempts(const JournalFile& file) {
  const std::string text = os::read_file(file.path);
  return std::max<size_t>(static_cast<size_t>(std::count(text.begin(), text.end(), '\n')), 2) - 2;
}

Journal read_journal(const JournalFile& file) {
  constexpr size_t kLongestMessage = 200;
  Journal journal{file.path, std::make_shared<JournalHeader>(file.header)};
  const Strings lines = split(os::read_text_file(file.path), '\n');
  if (lines.size() > 1 && roster_hash(trim(lines[1])) == file.header.roster_hash) {
    journal.roster = trim(lines[1]);
  } else {
    journal.damage.push_back(file.path + ":2: the list of planned cases is not as it was written");
  }
  std::map<std::string, size_t> unfinished;  // The positions of provisional attempts, by name.
  for (size_t at = 2; at < lines.size(); ++at) {
    try {
      if (trim(lines[at]).empty()) continue;
      Attempt attempt = attempt_from_line(lines[at]);
      if (attempt.plan != file.header.plan) throw Error("it is of another plan than its file");
      attempt.start = journal.header;
      if (attempt.provisional) {
        unfinished[attempt.name] = journal.attempts.size();
      } else if (const auto begun = unfinished.extract(attempt.name)) {
        journal.attempts[begun.mapped()] = std::move(attempt);
        continue;
      }
      journal.attempts.push_back(std::move(attempt));
    } catch (const Error& error) {
      journal.damage.push_back(
          cat(file.path, ":", at + 1, ": ", error.message.substr(0, kLongestMessage)));
    }
  }
  return journal;
}

}  // namespace gpu_sharding
