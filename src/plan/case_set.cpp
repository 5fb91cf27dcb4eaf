#include "plan/case_set.h"

namespace gpu_sharding {
namespace {

/// A case's number is its rows, read as the digits of a number with a base for each axis.
class Product : public CaseSet {
 public:
  explicit Product(const Matrix& matrix) : CaseSet(matrix) {
    for (const Axis& axis : matrix.axes) bases_.push_back(static_cast<uint32_t>(axis.rows()));
  }

  size_t size() const override { return matrix().combination_count(); }

  void read_rows(CaseNumber number, Rows& rows) const override {
    for (size_t axis = bases_.size(); axis-- > 0;) {
      const uint32_t base = bases_[axis];
      rows[axis] = number % base;
      number /= base;
    }
  }

  std::optional<CaseNumber> find(const Rows& rows) const override {
    CaseNumber number = 0;
    for (size_t axis = 0; axis < bases_.size(); ++axis) number = number * bases_[axis] + rows[axis];
    return number;
  }

 private:
  std::vector<uint32_t> bases_;
};

class SomeRows : public CaseSet {
 public:
  SomeRows(const Matrix& matrix, std::vector<uint32_t> rows)
      : CaseSet(matrix), rows_(std::move(rows)) {}

  size_t size() const override { return rows_.size(); }
  void read_rows(CaseNumber number, Rows& rows) const override { rows[0] = rows_[number]; }

  std::optional<CaseNumber> find(const Rows& rows) const override {
    const auto found = std::lower_bound(rows_.begin(), rows_.end(), rows[0]);
    if (found == rows_.end() || *found != rows[0]) return std::nullopt;
    return static_cast<CaseNumber>(found - rows_.begin());
  }

 private:
  std::vector<uint32_t> rows_;
};

}  // namespace

std::shared_ptr<const CaseSet> some_rows(const Matrix& matrix, std::vector<uint32_t> rows) {
  return std::make_shared<SomeRows>(matrix, std::move(rows));
}

std::shared_ptr<const CaseSet> every_combination(const Matrix& matrix) {
  return std::make_shared<Product>(matrix);
}

}  // namespace gpu_sharding
