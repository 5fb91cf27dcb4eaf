#pragma once

#include "declare/manifest.h"

namespace gpu_sharding {

/// Where the paths of a build go in an installed tree. The build folder is the tree's top, so that
/// relative paths still hold. The source folder is `gpu-sharding/source`, and anything else that is
/// carried is below `gpu-sharding/outside`.
class Relocation {
 public:
  explicit Relocation(const Manifest& manifest);

  /// Makes `relocated` replace this path too, which is in neither folder.
  void add_outside(const std::string& path);

  bool is_in_build(const std::string& path) const;
  bool is_in_project(const std::string& path) const;

  /// From the tree's top, with a leading `/`; empty for the top itself.
  std::string place_of(const std::string& path) const;
  /// The paths into the source or build folder that `text` holds, as in `--in=/src/a.bin`.
  Strings paths_in(const std::string& text) const;
  /// With `kTreeToken` and their place in the tree for the paths that it holds.
  std::string relocated(const std::string& text) const;

 private:
  struct Root {
    std::string path;
    std::string place;
  };
  const Root* root_at(const std::string& text, size_t at) const;

  std::vector<Root> roots_;  ///< The longest first.
};

/// Whether `path` is `folder` or lies below it.
bool is_at_or_below(std::string_view path, std::string_view folder);

}  // namespace gpu_sharding
