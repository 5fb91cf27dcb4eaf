#pragma once

#include "declare/arguments.h"
#include "declare/suite.h"

namespace gpu_sharding {

/// Returns those of the matrices' names that a `gpu_sharding_group` call matches. Throws if there
/// are none.
Strings members_of_group(const Arguments& call, const Strings& matrices);

/// A group's call is read once for each member, and a value that one member lacks may well be
/// another's. This keeps only the doubts that every member raises.
class GroupDoubts {
 public:
  /// Takes the warnings and the errors about values that reading `call` for one member has raised.
  void add(const Arguments& call, const std::vector<Error>& warnings,
           const std::vector<Error>& unknown_values);

  /// Adds the common warnings, and throws the common errors.
  void report(std::vector<Error>& warnings) const;

 private:
  struct Doubts {
    const Arguments* call;
    std::vector<Error> warnings;
    std::vector<Error> errors;
  };
  std::vector<Doubts> calls_;
};

}  // namespace gpu_sharding
