#pragma once

#include "declare/suite.h"

namespace gpu_sharding {

/// A case's position in its set.
using CaseNumber = uint32_t;

/// A combination: the row that it has on each axis of its matrix.
using Rows = std::vector<uint32_t>;

/// The combinations of a matrix that a plan has cases for. They need not be all of them, so nothing
/// else may work out a case's rows from its number, or its number from its rows. Cases are numbered
/// from 0 in the order of their rows, with the first axis varying slowest.
class CaseSet {
 public:
  explicit CaseSet(const Matrix& matrix) : matrix_(matrix) {}
  virtual ~CaseSet() = default;

  const Matrix& matrix() const { return matrix_; }

  virtual size_t size() const = 0;
  /// Fills `rows`, which has an entry for each axis.
  virtual void read_rows(CaseNumber number, Rows& rows) const = 0;
  /// Returns nothing if the set lacks this combination.
  virtual std::optional<CaseNumber> find(const Rows& rows) const = 0;

 private:
  const Matrix& matrix_;
};

/// Gives a matrix its set. The set must not depend on the devices, so that a case has the same
/// number in every plan.
using CaseSetMaker = std::function<std::shared_ptr<const CaseSet>(const Matrix&)>;

/// Returns the whole product of the matrix's axes, which takes no memory.
std::shared_ptr<const CaseSet> every_combination(const Matrix& matrix);

/// Returns these rows, which are sorted, of a matrix with one axis.
std::shared_ptr<const CaseSet> some_rows(const Matrix& matrix, std::vector<uint32_t> rows);

}  // namespace gpu_sharding
