#pragma once

#include "base/path.h"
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

  /// Returns the path's place from the tree's top, with a leading `/`. It is empty for the top
  /// itself.
  std::string place_of(const std::string& path) const;
  /// Returns the paths into the source or build folder that `text` holds, as in `--in=/src/a.bin`.
  Strings paths_in(const std::string& text) const;
  /// Returns `text` with each path that it holds replaced by `kTreeToken` and its place in the
  /// tree.
  std::string relocated(const std::string& text) const;

 private:
  struct Root {
    std::string path;
    std::string place;
  };
  const Root* root_at(const std::string& text, size_t at) const;

  std::vector<Root> roots_;  ///< Of the source and build folders, the longer path is first.
};

}  // namespace gpu_sharding
