#pragma once

#include "journal/reader.h"

namespace gpu_sharding {

/// What earlier runs say of whether a case with some key has to run again.
///
/// A pass counts only if a process that it shared has ended well, and nothing speaks against it:
/// the case has never failed or skipped itself with that key, and its program was not replaced
/// while its start ran. A failure without a key, as when CTest killed the test, counts against any
/// key.
class EarlierResults {
 public:
  /// Takes the journals, which have their keys, from the oldest to the newest.
  void add(const Journal& journal);

  /// This must be called after the last journal.
  void finish();

  /// Returns nothing if the case may be reused, and else words that can follow "because".
  std::optional<std::string> objection_to(uint64_t name_hash, const Key& key) const;

 private:
  enum class Ending : uint8_t { Passed, Unconfirmed, Failed, Skipped, Stale };

  struct Entry {
    uint64_t name_hash;
    std::optional<Key> key;
    Ending ending;
  };

  std::deque<Entry> entries_;
};

}  // namespace gpu_sharding
