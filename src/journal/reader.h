#pragma once

#include <deque>

#include "journal/name_index.h"
#include "journal/record.h"
#include "journal/roster.h"

namespace gpu_sharding {

/// A journal of which only the first line has been read.
struct JournalFile {
  std::string path;
  JournalHeader header;
  std::string folder = {};  ///< The folder of results that it belongs to.
};

struct FoundJournals {
  /// A file whose first line is damaged.
  struct Unreadable {
    std::string path;
    std::string message;
    std::optional<int64_t> order;  ///< Its place among the starts, if the file's name tells it.
  };

  /// The oldest is first. Of copies of one file, the longest counts.
  std::vector<JournalFile> files;
  std::vector<Unreadable> unreadable;
};

/// Returns the folder in which a tree keeps the journals that `results` would not take.
/// `tree_folder` is the tree's `gpu-sharding` folder.
std::string refuge_for(const std::string& results, const std::string& tree_folder);

/// Finds the journals that these paths name, or hold at any depth. Throws if a path has none. With
/// a tree's folder, a path also has the journals of its refuge there.
FoundJournals find_journals(const Strings& paths,
                            const std::optional<std::string>& tree_folder = {});

/// Does the same, but accepts a folder that has none.
FoundJournals find_any_journals(const Strings& paths);

/// All that one start of CTest has left.
struct Journal {
  std::string path;
  std::shared_ptr<const JournalHeader> header;
  std::shared_ptr<const Roster> roster = {};  ///< It is null if its line is damaged.
  std::deque<Attempt> attempts = {};
  std::vector<Fault> faults = {};
  Closing closing = {};
  Strings damage = {};        ///< Each message names the file and the line.
  bool is_cut_short = false;  ///< Its last line is damaged, and lacks its end.
  std::vector<int64_t> clean_exits = {};
  std::vector<int64_t> doubtful_exits = {};
  std::vector<Retirement> retirements = {};  ///< Each device has one, with all its cases.

  /// Returns an index of each case's last attempt so far. It refers to the journal.
  NameIndex last_attempts() const;

  /// Returns why cases that were asked for could not run.
  Strings alarms() const;
  /// Returns each program that it ran, as it was last.
  Programs programs() const;
  /// Returns the time of the last thing that the start is known to have done.
  double ended() const;
};

/// Gives a journal's lines to a function, one by one, until that returns false.
using LineSource = std::function<void(const std::function<bool(std::string_view)>&)>;

/// Reads the journals of one run, in memory that grows with their cases and not with their output.
class JournalReader {
 public:
  /// Only reuse needs the attempts' keys.
  enum class Keys { Drop, Keep };

  explicit JournalReader(Keys keys = Keys::Drop) : keys_(keys) {}

  /// Reads the lines after the first. A damaged line loses no other.
  Journal read(const JournalFile& file, const LineSource& lines);
  Journal read(const JournalFile& file);

 private:
  std::shared_ptr<const Roster> roster_from(std::string_view line, const JournalHeader& header);
  void limit_output(Attempt& attempt, const std::string& path, size_t line);

  /// In version 1, every shard has the whole run's roster.
  std::map<std::string, std::shared_ptr<const Roster>> rosters_;
  size_t kept_output_ = 0;
  size_t kept_of_skips_ = 0;  ///< Skips have their own limit, so that they push out no failure.
  Keys keys_;
};

/// Returns how many attempts a journal that is still being written has so far.
size_t count_attempts(const JournalFile& file);

}  // namespace gpu_sharding
