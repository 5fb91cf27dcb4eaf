#pragma once

#include "cover/greedy.h"

namespace gpu_sharding {

/// Rows, and an account of what they cover that follows each change of a cell. Every tuple has a
/// weight. As in FastCA, each cell knows the weight of the tuples that only its row has, so a
/// search can tell what a change would lose without looking at a tuple.
class Ledger {
 public:
  struct Gap {
    uint32_t number;
    Tuple tuple;
  };

  Ledger(const CoverProblem& problem, const std::vector<Assignment>& rows);

  /// Returns the numbers of the rows that have not been removed.
  const std::vector<uint32_t>& rows() const { return rows_; }
  const uint32_t* cells(uint32_t row) const { return &cells_[row * columns_]; }

  /// Remembers the rows as they are now, at the cost of those that have changed.
  void keep_rows();
  std::vector<Assignment> kept_rows() const;

  /// Returns the wanted tuples that no row has.
  const std::vector<Gap>& gaps() const { return gaps_; }
  int64_t weight(const Gap& gap) const { return static_cast<int64_t>(tallies_[gap.number].weight); }
  int64_t loss(uint32_t row, size_t column) const { return losses_[row * columns_ + column]; }

  void change(uint32_t row, const Assignment& values);
  /// Removes the row whose loss is least.
  void remove_weakest();
  void make_gaps_heavier();

  /// Returns the number of tuples looked at since the last call.
  int64_t take_work() { return std::exchange(work_, 0); }

 private:
  struct Tally {
    uint64_t rows : 24;    ///< How many rows have the tuple. One that is not wanted has two more.
    uint64_t holder : 24;  ///< The exclusive or of their numbers, which tells a sole holder.
    uint64_t weight : 15;
    uint64_t is_listed : 1;  ///< It is in `gaps_`.
  };

  void count_in(uint32_t number, uint32_t row, const Tuple::Parts& columns);
  void count_out(uint32_t number, uint32_t row, const Tuple::Parts& columns);
  void add_loss(uint32_t row, const Tuple::Parts& columns, int64_t weight);
  void open_gap(uint32_t number, uint32_t row, const Tuple::Parts& columns);
  void drop_closed_gaps();

  const TupleIndex& index_;
  size_t columns_;
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> cells_;
  std::vector<int64_t> losses_;
  std::vector<Tally> tallies_;
  std::vector<Gap> gaps_;
  std::vector<Assignment> kept_;   ///< A row that had been removed is empty.
  std::vector<uint32_t> changed_;  ///< These rows have changed since `keep_rows`.
  std::vector<bool> has_changed_;
  std::vector<uint32_t> removed_;  ///< These rows have been removed since `keep_rows`.
  int64_t work_ = 0;
};

}  // namespace gpu_sharding
