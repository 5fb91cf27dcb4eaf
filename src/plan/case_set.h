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

/// Gathers combinations in any order, and perhaps more than once, for a set. It takes as few bits
/// for each as their rows need.
class CaseList {
 public:
  explicit CaseList(const Matrix& matrix);

  void add(const Rows& rows);
  std::shared_ptr<const CaseSet> finish() &&;

  /// Where an axis's row lies in a combination's words. The first axis has the highest bits.
  struct Field {
    size_t word;
    uint32_t shift;
    uint64_t mask;
  };

 private:
  const Matrix* matrix_;
  std::vector<Field> fields_;
  size_t width_ = 1;
  std::vector<uint64_t> words_;
};

std::shared_ptr<const CaseSet> one_combination(const Matrix& matrix, const Rows& rows);

/// Returns the whole product of the matrix's axes, which takes no memory. It must have at most
/// `kMostCases`.
std::shared_ptr<const CaseSet> every_combination(const Matrix& matrix);

}  // namespace gpu_sharding
