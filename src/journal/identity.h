#pragma once

#include <map>

#include "os/process.h"

namespace gpu_sharding {

/// The identity of each program, by its path. That is relative to the top of the tree if the
/// program lies there.
using Programs = std::map<std::string, std::string>;

/// Says whether a file belongs to the operating system or a toolkit, and so is not under test.
bool is_system_file(std::string_view path);

/// Returns text for the changes to the environment that choose libraries. It is empty if none does.
std::string loader_choices(const Strings& environment);

/// Tells programs apart. An identity is a hash of all of a program's content, and of the shared
/// libraries that it loads other than the system's. It is the same for copies.
///
/// Hashes are kept in the tree beside the stamps of their files, so that each build of a file is
/// read once.
class ProgramIdentities {
 public:
  /// `folder` is the tree's `gpu-sharding` folder.
  explicit ProgramIdentities(std::string folder);

  /// Returns the identities of those of the files that exist. `surroundings` has the case's own
  /// environment and its directory. If that environment chooses libraries, the name says how.
  Programs of(const Strings& paths, const os::Command& surroundings = {}) const;

  /// Returns the identities that these programs have now, where that differs. One that is gone, or
  /// has lost a library, has the identity `kGone`.
  Programs changes_since(const Programs& earlier) const;
  static constexpr const char* kGone = "gone";

  /// Returns the name that a file has among the programs.
  std::string name_of(std::string_view path) const;

 private:
  struct File {
    std::string path;
    std::string stamp;
    std::string hash;
  };
  using Files = std::vector<File>;  ///< A program, and then its libraries.

  std::string kept_path(const std::string& name) const;
  Files kept_files(const std::string& name) const;
  void keep(const std::string& name, const Files& files) const;
  File hashed(const std::string& path) const;
  std::string present_identity(const std::string& name) const;
  static std::string identity_of(const Files& files);

  std::string folder_;
  std::string top_;
};

}  // namespace gpu_sharding
