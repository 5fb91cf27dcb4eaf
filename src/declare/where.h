#pragma once

#include "declare/suite.h"

namespace gpu_sharding {

/// Gives each matrix its own reading of the setting `WHERE`.
class WhereReader {
 public:
  explicit WhereReader(const std::optional<std::string>& text);

  /// `derived` are the matrix's derived parameters. The expression may also use `matrix`.
  void read_for(Matrix& matrix, Definitions derived, const Definitions& helpers);

  /// Throws if no matrix has all the names. Returns a warning if each that has them deserves one.
  std::vector<Error> finish() const;

 private:
  Error unknown_name() const;

  std::optional<Expression> expression_;
  std::set<std::string> names_;  ///< Those of any matrix.
  std::vector<Error> unknown_;   ///< There is one for each matrix that lacks a name.
  std::optional<std::vector<Error>> fewest_warnings_;
};

/// Returns the error with the setting's name before its message.
Error about_where(Error error);

}  // namespace gpu_sharding
