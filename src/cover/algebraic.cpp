#include "cover/algebraic.h"

#include <bitset>
#include <numeric>

namespace gpu_sharding {
namespace {

using Array = std::vector<Assignment>;

/// The finite field with p^n elements. An element is a polynomial over the integers modulo p, whose
/// coefficients are the digits of a number in base p.
class FiniteField {
 public:
  /// Returns nothing unless `size` is a power of a prime.
  static std::optional<FiniteField> of_size(uint32_t size) {
    FiniteField field;
    while (size % field.prime_ != 0) ++field.prime_;
    uint32_t rest = size;
    while (rest % field.prime_ == 0) rest /= field.prime_;
    if (rest != 1) return std::nullopt;
    for (uint32_t overflow = 1; !field.find_powers(size, overflow);) ++overflow;
    return field;
  }

  uint32_t add(uint32_t a, uint32_t b, uint32_t times = 1) const {
    uint32_t sum = 0;
    for (uint32_t digit = 1; a + b > 0; digit *= prime_, a /= prime_, b /= prime_)
      sum += (a + times * (b % prime_)) % prime_ * digit;
    return sum;
  }

  uint32_t multiply(uint32_t a, uint32_t b) const {
    return a == 0 || b == 0 ? 0 : powers_[(logarithms_[a] + logarithms_[b]) % powers_.size()];
  }

 private:
  /// Takes x^n to be `overflow`, and says whether the powers of x are then all elements but 0.
  bool find_powers(uint32_t size, uint32_t overflow) {
    powers_.clear();
    logarithms_.assign(size, size);
    uint32_t power = 1;
    while (power != 0 && logarithms_[power] == size) {
      logarithms_[power] = static_cast<uint32_t>(powers_.size());
      powers_.push_back(power);
      power = add(power * prime_ % size, overflow, power * prime_ / size);
    }
    return power == 1 && powers_.size() == size - 1;
  }

  uint32_t prime_ = 2;
  std::vector<uint32_t> powers_;
  std::vector<uint32_t> logarithms_;
};

double power_of(uint32_t base, size_t exponent) {
  return exponent == 0 ? 1 : base * power_of(base, exponent - 1);
}

/// Returns a row for each choice of `strength` digits below `base`, as `cell(digits, column)` says.
Array tabulate(uint32_t base, size_t strength, size_t columns,
               const std::function<uint32_t(const Assignment&, uint32_t)>& cell) {
  Array rows(static_cast<size_t>(power_of(base, strength)));
  Assignment digits(strength);
  for (Assignment& row : rows) {
    for (uint32_t column = 0; column < columns; ++column) row.push_back(cell(digits, column));
    for (size_t at = 0; at < strength && ++digits[at] == base; ++at) digits[at] = 0;
  }
  return rows;
}

/// With one column more than the strength, the last is the sum of the others.
Array array_with_checksum(uint32_t base, size_t strength) {
  return tabulate(base, strength, strength + 1, [&](const Assignment& digits, uint32_t column) {
    return column < strength ? digits[column]
                             : std::accumulate(digits.begin(), digits.end(), 0U) % base;
  });
}

/// Bush's orthogonal array. A row is a polynomial of a degree below the strength, and a column is a
/// point of the field, so any `strength` cells fix the row. The leading coefficient is a further
/// column, and for triples in a field of even size the middle one is another.
Array orthogonal_array(const FiniteField& field, uint32_t size, size_t strength, size_t columns) {
  return tabulate(size, strength, columns, [&](const Assignment& coefficients, uint32_t column) {
    if (column >= size) return coefficients[column - size];
    uint32_t value = 0;
    for (const uint32_t coefficient : coefficients)
      value = field.add(field.multiply(value, column), coefficient);
    return value;
  });
}

/// The least array for pairs of two-valued columns, by Kleitman and Spencer, and by Katona. The
/// first row is 0, and each column has its ones in another half of the rows.
Array binary_pairs(size_t columns) {
  for (size_t count = 4;; ++count) {
    Array rows(count);
    for (uint32_t ones = 0; ones < 1U << count; ones += 2) {
      if (std::bitset<32>(ones).count() != (count + 1) / 2) continue;
      for (size_t row = 0; row < count; ++row) rows[row].push_back(ones >> row & 1U);
      if (rows[0].size() == columns) return rows;
    }
  }
}

/// The doubling of Chateauneuf and Kreher, for triples. Each column of an array for triples is
/// there twice. An array for pairs then adds each difference between the two copies.
Array doubled(const Array& triples, const Array& pairs, uint32_t size) {
  Array rows;
  for (uint32_t difference = 0; difference < size; ++difference) {
    for (const Assignment& half : difference == 0 ? triples : pairs) {
      Assignment& row = rows.emplace_back(half);
      for (const uint32_t value : half) row.push_back((value + difference) % size);
    }
  }
  return rows;
}

Array array_for(uint32_t least_size, size_t columns, size_t strength, size_t fewer_than) {
  if (least_size == 2 && strength == 2) return binary_pairs(columns);
  for (uint32_t size = least_size; power_of(size, strength) < static_cast<double>(fewer_than);
       ++size) {
    if (columns == strength + 1) return array_with_checksum(size, strength);
    const auto field = strength <= size ? FiniteField::of_size(size) : std::nullopt;
    if (field && columns <= size + (strength == 3 && size % 2 == 0 ? 2 : 1))
      return orthogonal_array(*field, size, strength, columns);
    const size_t half = (columns + 1) / 2;
    if (field && strength == 3 && half <= size + 1) {
      Array rows = doubled(orthogonal_array(*field, size, 3, half),
                           orthogonal_array(*field, size, 2, half), size);
      for (Assignment& row : rows) row.resize(columns);
      // A larger field may hold all columns at once in fewer rows.
      Array plain = array_for(size + 1, columns, strength, rows.size());
      return plain.empty() || plain.size() > rows.size() ? rows : plain;
    }
  }
  return {};
}

}  // namespace

Array algebraic_rows(const std::vector<uint32_t>& sizes, size_t strength, size_t fewer_than,
                     Random& random) {
  if (strength < 2) return {};
  const uint32_t largest = *std::max_element(sizes.begin(), sizes.end());
  Array rows = array_for(largest, sizes.size(), strength, fewer_than);
  if (rows.size() >= fewer_than) return {};
  for (size_t column = 0; column < sizes.size(); ++column) {
    // Each seed gets another array, and a value that the column lacks is free to be any.
    Assignment renamed(sizes[column]);
    std::iota(renamed.begin(), renamed.end(), 0);
    random.shuffle(renamed);
    for (Assignment& row : rows)
      row[column] =
          renamed[row[column] < renamed.size() ? row[column] : random.below(sizes[column])];
  }
  return rows;
}

}  // namespace gpu_sharding
