#pragma once

#include "plan/case.h"

namespace gpu_sharding {

/// Finds the files that cases put to the test, so that their attempts can say which build of those
/// they ran.
class ProgramFinder {
 public:
  explicit ProgramFinder(const Manifest& manifest);

  /// Returns the files of the targets that the matrix's declaration, or the adopted test, names.
  const Strings& targets_of(const Case& current) const;

  /// Returns those, the job's variant, its program, and those of its arguments that are scripts or
  /// programs of the build. The first `skipped` words of its command are the wrapper and the
  /// emulator.
  Strings programs_of(const Case& current, const Job& job, size_t skipped) const;

 private:
  std::string top_;
  std::map<const Call*, Strings> targets_;
};

}  // namespace gpu_sharding
