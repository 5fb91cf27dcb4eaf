#include "cover/greedy.h"

namespace gpu_sharding {
namespace {

/// Builds one row at a time, as AETG does. A row starts as a random path with one missing tuple,
/// takes in further ones that fit, and then each cell gets the value that covers most.
class RowBuilder {
 public:
  RowBuilder(const CoverProblem& problem, Random& random, int64_t effort)
      : problem_(problem),
        index_(problem.index),
        random_(random),
        mender_(problem.paths, random),
        is_missing_(problem.is_wanted.begin(), problem.is_wanted.end()),
        backbone_(problem.backbone),
        effort_(static_cast<size_t>(effort)),
        expected_rows_(4 * backbone_.size() + 1) {
    for (uint32_t number = 0; number < is_missing_.size(); ++number) {
      if (is_missing_[number] != 0) missing_.push_back(number);
    }
    missing_count_ = missing_.size();
  }

  size_t missing() const { return missing_count_; }

  void count_in(const Assignment& row) {
    index_.for_row(row.data(), [&](uint32_t number, const Tuple::Parts&) {
      missing_count_ -= std::exchange(is_missing_[number], 0);
    });
  }

  Assignment build(size_t rows_so_far) {
    constexpr size_t kWorkOfMerging = 400;  // Merging then takes a small part of the effort.
    effort_for_row_ = effort_ / std::max(expected_rows_, 3 * rows_so_far);
    if (missing_.size() > 2 * missing_count_) {
      const auto is_covered = [&](uint32_t number) { return is_missing_[number] == 0; };
      erase_where(missing_, is_covered);
    }
    Assignment row = problem_.paths.draw(random_);
    pinned_.assign(row.size(), 0);
    const auto spine = any_missing(backbone_);
    const Tuple first = index_.tuple(spine ? *spine : any_missing(missing_).value());
    merge(first, row);
    const size_t tries = std::min({missing_count_, index_.tuples_in_row() * 4,
                                   std::max(effort_for_row_ / kWorkOfMerging, row.size())});
    for (size_t tried = 0, work = 0; tried < tries && (work < effort_for_row_ / 4 || tried < 8);
         ++tried) {
      merge(index_.tuple(any_missing(missing_).value()), row);
      work += static_cast<size_t>(mender_.take_work());
    }
    if (tries < missing_count_) climb(row, first);
    return row;
  }

 private:
  /// Removes the covered tuples that it comes across.
  std::optional<uint32_t> any_missing(std::vector<uint32_t>& numbers) {
    while (!numbers.empty()) {
      uint32_t& number = numbers[random_.below(numbers.size())];
      if (is_missing_[number] != 0) return number;
      number = numbers.back();
      numbers.pop_back();
    }
    return std::nullopt;
  }

  void merge(const Tuple& tuple, Assignment& row) {
    bool adds_cell = false;
    for (size_t place = 0; place < index_.strength(); ++place) {
      const uint32_t column = tuple.columns[place];
      if (pinned_[column] != 0 && row[column] != tuple.values[place]) return;
      adds_cell = adds_cell || pinned_[column] == 0;
    }
    if (!adds_cell || !mender_.insert(tuple, index_.strength(), row, pinned_)) return;
    for (size_t place = 0; place < index_.strength(); ++place) pinned_[tuple.columns[place]] = 1;
  }

  /// Improves one cell after the other, except for the tuple's, until none gains or the effort is
  /// spent.
  void climb(Assignment& row, const Tuple& kept) {
    const size_t columns = row.size();
    size_t work = 0;
    for (size_t step = 0, idle = 0, column = random_.below(columns);
         idle < columns && (step < columns || work < effort_for_row_); ++step, ++idle) {
      column = (column + 1) % columns;
      if (std::count(kept.columns.data(), kept.columns.data() + index_.strength(), column) != 0)
        continue;
      if (improve_cell(row, column)) idle = 0;
      work += index_.tuples_in_cell() * gains_.size() + static_cast<size_t>(mender_.take_work());
    }
  }

  /// Gives the cell the best of a stretch of values, which is all of them if the effort allows.
  bool improve_cell(Assignment& row, size_t column) {
    const uint32_t size = problem_.paths.sizes()[column];
    const size_t affordable = effort_for_row_ / (index_.tuples_in_row() * index_.strength());
    gains_.assign(std::min<size_t>(size, std::max<size_t>(affordable, 4)), 0);
    const auto count = static_cast<uint32_t>(gains_.size());
    const auto first = static_cast<uint32_t>(random_.below(size - count + 1));
    const uint32_t own = row[column];
    uint32_t own_gain = 0;
    uint32_t* const gains = gains_.data();
    const uint8_t* const is_missing = is_missing_.data();
    index_.for_cell(row.data(), column, [&](uint32_t number, uint32_t stride, const Tuple::Parts&) {
      own_gain += is_missing[number];
      number += (first - own) * stride;
      for (uint32_t at = 0; at < count; ++at, number += stride) gains[at] += is_missing[number];
    });
    std::pair<uint32_t, uint32_t> best = {own_gain, own};
    for (size_t tried = 0, start = random_.below(count); tried < count; ++tried) {
      const size_t at = (start + tried) % count;
      row[column] = first + static_cast<uint32_t>(at);
      if (gains[at] > best.first && mender_.allows(row.data(), column))
        best = {gains[at], row[column]};
    }
    row[column] = best.second;
    return best.second != own;
  }

  const CoverProblem& problem_;
  const TupleIndex& index_;
  Random& random_;
  Mender mender_;
  std::vector<uint8_t> is_missing_;
  size_t missing_count_ = 0;
  // These two may also hold tuples that have been covered since.
  std::vector<uint32_t> missing_;
  std::vector<uint32_t> backbone_;
  size_t effort_;
  size_t expected_rows_;  ///< `build` expects more if tight rules have already needed many rows.
  size_t effort_for_row_ = 0;
  std::vector<uint8_t> pinned_;
  std::vector<uint32_t> gains_;
};

}  // namespace

size_t add_greedy_rows(const CoverProblem& problem, std::vector<Assignment>& rows, size_t most,
                       Random& random, int64_t effort) {
  RowBuilder builder(problem, random, effort);
  for (const Assignment& row : rows) builder.count_in(row);
  while (builder.missing() > 0 && rows.size() < most)
    builder.count_in(rows.emplace_back(builder.build(rows.size())));
  return builder.missing();
}

}  // namespace gpu_sharding
