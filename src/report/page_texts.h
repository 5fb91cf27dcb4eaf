#pragma once

#include <unordered_map>

#include "base/json.h"
#include "results/across_lanes.h"

namespace gpu_sharding {

/// Returns JSON that can stand in a script element. Without a `<`, no text can end the element.
std::string script_json(const Json& json);

/// The notes, commands and output that a page has room for. Equal texts are stored once.
///
/// When not all fit, the failures that a reader opens first keep everything: the examples of the
/// patterns, and then new failures and flaky cases. Each of the others gets its note and its
/// output's first line before any gets more.
class PageTexts {
 public:
  PageTexts(const Merged& merged, const FailureGroups& groups, size_t room);

  /// A case's note, output, command and folder, and the note of a flaky case's first failure. Each
  /// is a position in `table`, whose first text is empty.
  using Positions = std::array<size_t, 5>;

  struct Kept {
    Positions positions = {};
    bool is_whole = false;
  };

  Kept of(const MergedCase& entry) const;

  /// Returns a JSON array of the texts.
  std::string table() const { return cat("[", join(table_, ",\n"), "]"); }

 private:
  enum class Extent { Brief, Whole };

  /// Returns false, and adds nothing, if the texts would then take more than `limit` bytes.
  bool add(const MergedCase& entry, Extent extent, size_t limit);

  Strings table_ = {"\"\""};
  std::unordered_map<std::string, size_t> positions_ = {{table_[0], 0}};
  std::unordered_map<const MergedCase*, Kept> kept_;
  size_t size_ = 0;
};

}  // namespace gpu_sharding
