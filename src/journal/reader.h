#pragma once

#include "journal/attempt.h"

namespace gpu_sharding {

/// A journal of which only the first line has been read.
struct JournalFile {
  std::string path;
  JournalHeader header;
};

struct FoundJournals {
  /// A file whose first line is damaged.
  struct Unreadable {
    std::string path;
    std::string message;
    std::optional<double> began;  ///< The time of its start, if the file's name tells it.
  };

  /// The oldest is first. Of copies of one file, the longest counts.
  std::vector<JournalFile> files;
  std::vector<Unreadable> unreadable;
};

/// Finds the journals that these paths name, or hold at any depth. Throws if a path has none.
FoundJournals find_journals(const Strings& paths);

/// All that one start of CTest has left.
struct Journal {
  std::string path;
  std::shared_ptr<const JournalHeader> header;
  std::optional<std::string> roster = {};  ///< The roster's text, unless that is damaged.
  std::vector<Attempt> attempts = {};
  Strings damage = {};  ///< Each message names the file and the line.
};

/// Reads the lines after the first. A damaged line loses no other.
Journal read_journal(const JournalFile& file);

/// Returns how many attempts a journal that is still being written has so far.
size_t count_attempts(const JournalFile& file);

}  // namespace gpu_sharding
