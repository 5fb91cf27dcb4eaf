#pragma once

#include "job/batch.h"
#include "job/environment_modification.h"
#include "job/job.h"
#include "journal/key.h"
#include "keys/contents.h"

namespace gpu_sharding {

/// Makes cases' keys. A launcher makes the key that it records just before the case runs, and a
/// starting CTest makes the key that it looks for in the same way.
class KeyMaker {
 public:
  /// The arguments are those of `Contents`.
  KeyMaker(const std::string& folder, std::string start);

  /// Returns the key of a job that has a recipe, for this case of it. `variable` gives the
  /// environment that CTest starts the job in.
  std::variant<Key, Doubt> key_of(const Job& job, const BatchMember& member,
                                  const VariableReader& variable);

  /// Says whether a file has changed since a key was made from it.
  bool have_files_changed() const { return contents_.have_changed(); }

 private:
  class Builder;

  Contents contents_;
  std::string top_;
};

}  // namespace gpu_sharding
