#pragma once

#include "ctest/project_tests.h"
#include "declare/manifest.h"

namespace gpu_sharding {

/// A directory of a build tree, or of an installed one.
struct TreeLocation {
  std::string folder;  ///< The tree's `gpu-sharding` folder.
  Manifest manifest;
  size_t directory = 0;
};

/// Finds the tree that holds `test_dir`. Without that, it finds the tree that holds the current
/// directory, or else this program.
TreeLocation locate_tree(const std::optional<std::string>& test_dir);

Manifest read_manifest(const std::string& path);

/// Adds what CMake generated for the configuration, or for the first if none is named, and which of
/// its variants are stale.
void read_generated(TreeLocation& tree, const std::string& configuration);

/// Reads the manifest in a tree's `gpu-sharding` folder, and adds what `read_generated` does.
TreeLocation read_generated_tree(const std::string& folder, const std::string& configuration);

/// Gives the manifest the project's own tests, which the result then lacks. Returns nothing if the
/// project can have none, or if the manifest has them already. The generated files must have been
/// read.
std::optional<ProjectSurvey> read_project_tests(TreeLocation& tree,
                                                const std::string& configuration);

/// Returns the `gpu-sharding` folder of the tree that holds this program, if one does.
std::optional<std::string> own_tree_folder();

/// Returns that tree's manifest, for its settings, or else an empty one.
Manifest own_manifest();

}  // namespace gpu_sharding
