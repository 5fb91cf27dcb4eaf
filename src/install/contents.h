#pragma once

#include <set>

#include "install/relocation.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// What an installed tree must hold, by its path in the build.
struct TreeContents {
  std::set<std::string> files;    ///< Files, and folders with all their content.
  std::set<std::string> folders;  ///< Folders that are created, but whose content is not copied.
  std::set<std::string> links;    ///< The links within `files` that lead out of their folder.
  std::set<std::string> needed_elsewhere;  ///< Programs outside the project that cases run.
  std::vector<Error> warnings;
};

/// Returns the programs and tables of every case that could run on some machine, and the `extras`.
/// Throws if a command would need a file that is not installed.
TreeContents gather_contents(const Plan& plan, const Manifest& manifest,
                             const Relocation& relocation, const Strings& extras);

/// Returns the position of the call's argument that names a table, if the call reads one.
std::optional<size_t> table_argument(const Declaration& declaration);
/// Returns the absolute path of the table that this argument names.
std::string table_path(const Manifest& manifest, const Declaration& declaration, size_t argument);

/// Throws unless a file or folder that the user has named for installing can be installed.
void require_installable(const std::string& path, const Manifest& manifest, const Place& place);

}  // namespace gpu_sharding
