#pragma once

#include <set>

#include "install/relocation.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// What an installed tree must hold, by its path in the build.
struct TreeContents {
  std::set<std::string> files;             ///< Files, and folders with all their content.
  std::set<std::string> folders;           ///< Empty ones.
  std::set<std::string> links;             ///< Within `files`, those that lead out of their folder.
  std::set<std::string> needed_elsewhere;  ///< Programs outside the project that cases run.
  std::vector<Error> warnings;
};

/// The programs and tables of every case that could run on some machine, and the `extras`. Throws
/// if a command would need a file that stays behind.
TreeContents gather_contents(const Plan& plan, const Manifest& manifest,
                             const Relocation& relocation, const Strings& extras);

/// The position among a call's arguments of the table that it reads, if it reads one.
std::optional<size_t> table_argument(const Declaration& declaration);
std::string table_path(const Manifest& manifest, const Declaration& declaration, size_t argument);

}  // namespace gpu_sharding
