#include "plan/case_set.h"

namespace gpu_sharding {
namespace {

/// A case's number is its rows, read as the digits of a number with a base for each axis.
class Product : public CaseSet {
 public:
  explicit Product(const Matrix& matrix) : CaseSet(matrix) {
    for (const Axis& axis : matrix.axes) bases_.push_back(static_cast<uint32_t>(axis.rows()));
  }

  size_t size() const override { return static_cast<size_t>(matrix().combination_count()); }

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

/// The combinations' words are sorted, one combination after the other.
class PackedCases : public CaseSet {
 public:
  PackedCases(const Matrix& matrix, std::vector<CaseList::Field> fields, size_t width,
              std::vector<uint64_t> words)
      : CaseSet(matrix), fields_(std::move(fields)), width_(width), words_(std::move(words)) {}

  size_t size() const override { return words_.size() / width_; }

  void read_rows(CaseNumber number, Rows& rows) const override {
    for (size_t axis = 0; axis < fields_.size(); ++axis) {
      const auto& [word, shift, mask] = fields_[axis];
      rows[axis] = static_cast<uint32_t>(words_[number * width_ + word] >> shift & mask);
    }
  }

  std::optional<CaseNumber> find(const Rows& rows) const override {
    sought_.assign(width_, 0);
    for (size_t axis = 0; axis < fields_.size(); ++axis)
      sought_[fields_[axis].word] |= uint64_t{rows[axis]} << fields_[axis].shift;
    for (size_t low = 0, high = size(); low < high;) {
      const size_t middle = (low + high) / 2;
      const auto [own, other] =
          std::mismatch(sought_.begin(), sought_.end(), &words_[middle * width_]);
      if (own == sought_.end()) return middle;
      *own < *other ? high = middle : low = middle + 1;
    }
    return std::nullopt;
  }

 private:
  std::vector<CaseList::Field> fields_;
  size_t width_;
  std::vector<uint64_t> words_;
  mutable std::vector<uint64_t> sought_;  ///< This only saves an allocation in each call.
};

}  // namespace

CaseList::CaseList(const Matrix& matrix) : matrix_(&matrix) {
  uint32_t free_bits = 63;
  for (const Axis& axis : matrix.axes) {
    uint32_t bits = 0;
    while (uint64_t{1} << bits < axis.rows()) ++bits;
    if (bits > free_bits) {
      ++width_;
      free_bits = 63;
    }
    fields_.push_back({width_ - 1, free_bits -= bits, (uint64_t{1} << bits) - 1});
  }
}

void CaseList::add(const Rows& rows) {
  const size_t start = words_.size();
  words_.resize(start + width_);
  for (size_t axis = 0; axis < fields_.size(); ++axis)
    words_[start + fields_[axis].word] |= uint64_t{rows[axis]} << fields_[axis].shift;
}

std::shared_ptr<const CaseSet> CaseList::finish() && {
  std::vector<const uint64_t*> order;
  for (size_t start = 0; start < words_.size(); start += width_) order.push_back(&words_[start]);
  const auto is_before = [&](const uint64_t* a, const uint64_t* b) {
    return std::lexicographical_compare(a, a + width_, b, b + width_);
  };
  if (!std::is_sorted(order.begin(), order.end(), is_before))
    std::sort(order.begin(), order.end(), is_before);
  std::vector<uint64_t> sorted;
  for (size_t at = 0; at < order.size(); ++at) {
    if (at == 0 || is_before(order[at - 1], order[at]))
      sorted.insert(sorted.end(), order[at], order[at] + width_);
  }
  words_ = {};
  return std::make_shared<PackedCases>(*matrix_, std::move(fields_), width_, std::move(sorted));
}

std::shared_ptr<const CaseSet> one_combination(const Matrix& matrix, const Rows& rows) {
  CaseList list(matrix);
  list.add(rows);
  return std::move(list).finish();
}

std::shared_ptr<const CaseSet> every_combination(const Matrix& matrix) {
  return std::make_shared<Product>(matrix);
}

}  // namespace gpu_sharding
