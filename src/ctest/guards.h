#pragma once

#include "ctest/selection.h"

namespace gpu_sharding {

/// One of our own tests, which keep a run that tests nothing from passing in silence.
struct Guard {
  enum class Kind {
    NoDevice,
    NothingSelected,
    EmptyLevel,
    EmptyShard,
    CannotList,
    NoSetUp,
    Marker
  };

  Kind kind;
  std::string name;
  Verdict verdict;
  std::string message;
  Strings labels;
  std::optional<std::string> fixture = {};  ///< The fixture whose set-up it stands in for.
  const Matrix* matrix = nullptr;           ///< The matrix that could not be listed.
};

/// Returns the guards that a selection needs, from its counts. They carry level and shard labels,
/// so that `ctest -L` cannot miss them. `asked_levels` are those that fail if they are empty.
std::vector<Guard> guards_for(const Selection& selection, LevelSet asked_levels);

/// Returns those of `levels` whose labels the filters ask for.
LevelSet levels_asked_for(const Selection& selection, LevelSet levels, Filters& filters);

/// Returns a passing test for each level, with only that level's label. Those that a dashboard
/// script selects tell which levels it has asked for.
std::vector<Guard> level_markers(const Selection& selection);
constexpr std::string_view kLevelMarker = "gpu_sharding/level/";

// In a guard's name, these come between `kOwnTestPrefix` and a level or a shard's label.
constexpr std::string_view kEmptyLevelStem = "nothing_selected/";
constexpr std::string_view kEmptyShardStem = "empty_";

/// Returns the levels in which no shard has a case.
LevelSet empty_levels(const Selection& selection);

}  // namespace gpu_sharding
