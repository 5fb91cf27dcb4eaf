#include "cover/ledger.h"

#include <numeric>

namespace gpu_sharding {

constexpr uint32_t kRowBits = (1U << 24U) - 1;

inline void Ledger::add_loss(uint32_t row, const Tuple::Parts& columns, int64_t weight) {
  int64_t* const losses = &losses_[row * columns_];
  for (size_t place = index_.strength(); place-- > 0;) losses[columns[place]] += weight;
  work_ += 3;
}

inline void Ledger::count_in(uint32_t number, uint32_t row, const Tuple::Parts& columns) {
  Tally tally = tallies_[number];
  if (tally.rows == 0) add_loss(row, columns, static_cast<int64_t>(tally.weight));
  if (tally.rows == 1) add_loss(tally.holder, columns, -static_cast<int64_t>(tally.weight));
  ++tally.rows;
  tally.holder = (tally.holder ^ row) & kRowBits;
  tallies_[number] = tally;
}

inline void Ledger::count_out(uint32_t number, uint32_t row, const Tuple::Parts& columns) {
  Tally tally = tallies_[number];
  --tally.rows;
  tally.holder = (tally.holder ^ row) & kRowBits;
  tallies_[number] = tally;
  if (tally.rows == 1) add_loss(tally.holder, columns, static_cast<int64_t>(tally.weight));
  if (tally.rows == 0) open_gap(number, row, columns);
}

void Ledger::open_gap(uint32_t number, uint32_t row, const Tuple::Parts& columns) {
  Tally& tally = tallies_[number];
  add_loss(row, columns, -static_cast<int64_t>(tally.weight));
  if (tally.is_listed) return;
  tally.is_listed = 1;
  Tuple tuple{columns};
  for (size_t place = 0; place < index_.strength(); ++place)
    tuple.values[place] = cells(row)[columns[place]];
  gaps_.push_back({number, tuple});
}

Ledger::Ledger(const CoverProblem& problem, const std::vector<Assignment>& rows)
    : index_(problem.index),
      columns_(index_.columns()),
      losses_(rows.size() * columns_),
      kept_(rows),
      has_changed_(rows.size()) {
  tallies_.reserve(index_.size());
  for (const bool is_wanted : problem.is_wanted)
    tallies_.push_back(is_wanted ? Tally{0, 0, 1, 0} : Tally{2, 0, 1, 0});
  for (const Assignment& values : rows) {
    const uint32_t row = rows_.emplace_back(rows_.size());
    cells_.insert(cells_.end(), values.begin(), values.end());
    index_.for_row(values.data(), [&](uint32_t number, const Tuple::Parts& columns) {
      count_in(number, row, columns);
    });
  }
  for (uint32_t number = 0; number < tallies_.size(); ++number) {
    if (tallies_[number].rows != 0) continue;
    tallies_[number].is_listed = 1;
    gaps_.push_back({number, index_.tuple(number)});
  }
}

void Ledger::keep_rows() {
  for (const uint32_t row : std::exchange(changed_, {})) {
    kept_[row].assign(cells(row), cells(row) + columns_);
    has_changed_[row] = false;
  }
  for (const uint32_t row : std::exchange(removed_, {})) kept_[row].clear();
}

std::vector<Assignment> Ledger::kept_rows() const {
  std::vector<Assignment> rows = kept_;
  rows.erase(std::remove(rows.begin(), rows.end(), Assignment()), rows.end());
  return rows;
}

void Ledger::drop_closed_gaps() {
  work_ += static_cast<int64_t>(gaps_.size());
  for (size_t at = gaps_.size(); at-- > 0;) {
    Tally& tally = tallies_[gaps_[at].number];
    if (tally.rows == 0) continue;
    tally.is_listed = 0;
    gaps_[at] = gaps_.back();
    gaps_.pop_back();
  }
}

void Ledger::change(uint32_t row, const Assignment& values) {
  if (!has_changed_[row]) changed_.push_back(row);
  has_changed_[row] = true;
  uint32_t* const own = &cells_[row * columns_];
  for (size_t column = 0; column < columns_; ++column) {
    const uint32_t rise = values[column] - own[column];  // It wraps, and so does its product.
    if (rise == 0) continue;
    index_.for_cell(own, column, [&](uint32_t number, uint32_t stride, const Tuple::Parts& all) {
      count_out(number, row, all);
      count_in(number + rise * stride, row, all);
    });
    own[column] = values[column];
    work_ += 4 * static_cast<int64_t>(index_.tuples_in_cell());
  }
  drop_closed_gaps();
}

void Ledger::remove_weakest() {
  std::pair<int64_t, size_t> weakest = {INT64_MAX, 0};
  for (size_t at = rows_.size(); at-- > 0 && weakest.first > 0;) {
    const int64_t* const losses = &losses_[rows_[at] * columns_];
    weakest = std::min(weakest, {std::accumulate(losses, losses + columns_, int64_t{0}), at});
    work_ += static_cast<int64_t>(columns_);
  }
  const uint32_t row = removed_.emplace_back(rows_[weakest.second]);
  rows_[weakest.second] = rows_.back();
  rows_.pop_back();
  index_.for_row(cells(row), [&](uint32_t number, const Tuple::Parts& columns) {
    count_out(number, row, columns);
  });
  work_ += 2 * static_cast<int64_t>(index_.tuples_in_row());
}

void Ledger::make_gaps_heavier() {
  constexpr uint64_t kHeaviest = (1U << 15U) - 1;
  for (const Gap& gap : gaps_) {
    if (tallies_[gap.number].weight < kHeaviest) ++tallies_[gap.number].weight;
  }
}

}  // namespace gpu_sharding
