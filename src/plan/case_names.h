#pragma once

#include <unordered_map>

#include "plan/case_set.h"

namespace gpu_sharding {

/// Reads the names of a matrix's cases, whether a plan lists them or not. It refers to the matrix.
class CaseNames {
 public:
  explicit CaseNames(const Matrix& matrix);

  std::optional<Rows> rows_of(std::string_view name) const;

  /// For a name that starts as the matrix's do and is no case's, says where it goes wrong.
  std::optional<std::string> fault_in(std::string_view name) const;

 private:
  /// The last axis that a reading has come to, and what was left of the name there.
  using Progress = std::pair<size_t, std::string_view>;

  bool read(std::string_view rest, Rows& rows, Progress& furthest) const;

  const Matrix& matrix_;
  std::vector<std::unordered_map<std::string_view, uint32_t>> rows_by_label_;
};

}  // namespace gpu_sharding
