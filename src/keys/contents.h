#pragma once

#include <map>
#include <variant>

#include "base/hash.h"
#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {

/// Why something has no hash, or a case no key, in words that can follow "because".
struct Doubt {
  std::string reason;
};

/// Adds text to a hash so that no other list of texts gives the same bytes.
inline uint64_t hash_field(std::string_view text, uint64_t hash) {
  return scramble(hash_text(text, hash) + text.size());
}

/// Hashes programs, files and folders. It looks at each path once, and keeps the hashes of large
/// files in the tree beside their stamps, so that each is read once and not by every launcher. A
/// function that cannot give a hash throws a `Doubt`.
class Contents {
 public:
  /// `folder` is the tree's `gpu-sharding` folder. Which libraries a program loads is asked once
  /// for each `start`, or every time if that is empty.
  Contents(std::string folder, std::string start);

  /// Covers the program and the shared libraries that it loads, without their symbol tables.
  uint64_t of_program(const os::Command& command);

  /// Covers the file that stands in the place of the command's program, or all that lies below such
  /// a folder, and the libraries of any programs there. A path that leads nowhere has no hash. What
  /// `is_declared` may be of any size.
  std::optional<uint64_t> of_path(const os::Command& command, bool is_declared);

  /// Says whether any path that was looked at has changed since.
  bool have_changed() const;

 private:
  using Answer = std::variant<uint64_t, Doubt>;
  struct Walk;

  const os::PathFacts& look_at(const std::string& path);
  uint64_t once(const std::string& question, const std::function<uint64_t()>& work);
  std::optional<std::string> recall(const std::string& name, const std::string& stamp) const;
  void keep(const std::string& name, const std::string& stamp, std::string_view value) const;
  Strings libraries_of(const os::Command& command);
  uint64_t of_code(const Strings& files);
  uint64_t of_libraries_in(const Walk& found, os::Command command);
  void walk(Walk& found, const std::string& path);
  uint64_t hash_files(const Walk& found, bool is_code);

  std::string folder_;
  std::string start_;
  std::map<std::string, os::PathFacts> seen_;
  std::map<std::string, Answer> answers_;
};

}  // namespace gpu_sharding
