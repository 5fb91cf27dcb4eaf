#pragma once

#include <set>

#include "base/json.h"
#include "narrow/narrowing.h"
#include "report/style.h"

namespace gpu_sharding {

/// What `narrow` has found, with the cases by name.
struct NarrowedCase {
  std::string name;
  std::string matrix;
  std::string note = {};                       ///< Why the case failed or skipped in its first run.
  std::set<std::string> ways_of_failing = {};  ///< The notes of all the failures.
  size_t skipped_runs = 0;
  Narrowing found = {};
  std::optional<std::string> smallest = {};
  std::optional<std::string> other = {};
};

std::string narrowing_text(const NarrowedCase& narrowed, Style style);
Json narrowing_json(const NarrowedCase& narrowed);

/// Returns the command line that narrows the named case.
std::string narrow_command(std::string_view name);

}  // namespace gpu_sharding
