#pragma once

#include "journal/reader.h"

namespace gpu_sharding {

/// What earlier runs say of whether a case with some key has to run again.
///
/// A pass counts only if nothing speaks against it: the case has never failed or skipped itself
/// with that key, its process had no fault, and its program was not replaced while its start ran.
/// A failure without a key, as when CTest killed the test, counts against all passes up to the next
/// run that is no rerun.
class EarlierResults {
 public:
  /// Takes the journals, which have their keys, from the oldest to the newest.
  void add(const Journal& journal);

  /// This must be called after the last journal.
  void finish();

  /// Returns nothing if the case may be reused, and else words that can follow "because".
  std::optional<std::string> objection_to(uint64_t name_hash, const Key& key) const;

 private:
  enum class Ending : uint8_t { Passed, Failed, Skipped, Stale };

  struct Entry {
    uint64_t name_hash;
    std::optional<Key> key;
    uint32_t run;  ///< It is the same for a start and the reruns after it.
    Ending ending;
  };

  std::deque<Entry> entries_;
  uint32_t run_ = 0;
};

}  // namespace gpu_sharding
