#include "cover/local_search.h"

#include "cover/ledger.h"

namespace gpu_sharding {
namespace {

/// A local search with tuple weights. Each step draws a gap, and closes it in the row where that
/// gains most weight and loses least, even if it loses more than it gains. Every gap then grows
/// heavier, so the tuples that are hard to cover come to decide, which leads out of dead ends.
class GapCloser {
 public:
  GapCloser(const CoverProblem& problem, Ledger& ledger, Random& random, int64_t effort)
      : ledger_(ledger),
        strength_(problem.index.strength()),
        columns_(problem.index.columns()),
        random_(random),
        mender_(problem.paths, random),
        effort_(effort),
        changed_at_(ledger.rows().size() * columns_),
        marks_(columns_) {}

  bool has_effort() {
    effort_ -= ledger_.take_work() + mender_.take_work();
    return effort_ > 0;
  }
  void spend(size_t work) { effort_ -= static_cast<int64_t>(work); }

  /// A row with new values, and the weight that they win less the weight that they lose.
  struct Move {
    uint32_t row = 0;
    int64_t score = INT64_MIN;
    uint64_t last_change = 0;  ///< Of equal moves, the one whose cells have rested longest wins.
    Assignment values = {};
  };

  /// Returns the best move that it finds for a random gap, or null.
  const Move* propose() {
    constexpr size_t kMostMended = 4;
    const Tuple tuple = ledger_.gaps()[random_.below(ledger_.gaps().size())].tuple;
    ++steps_;
    best_.score = INT64_MIN;
    forbidden_.clear();
    weigh_single_changes(tuple);
    // Changing several cells seldom wins, and takes longer to weigh, so only a few are tried.
    random_.shuffle(forbidden_);
    forbidden_.resize(std::min(forbidden_.size(), kMostMended));
    for (const uint32_t row : forbidden_) weigh_insertion(row, tuple);
    if (best_.score == INT64_MIN || random_.below(4) == 0)
      weigh_insertion(ledger_.rows()[random_.below(ledger_.rows().size())], tuple);
    return best_.score == INT64_MIN ? nullptr : &best_;
  }

  void make(const Move& move) {
    for (size_t column = 0; column < columns_; ++column) {
      if (ledger_.cells(move.row)[column] != move.values[column])
        changed_at_[move.row * columns_ + column] = steps_;
    }
    spend(columns_);
    ledger_.change(move.row, move.values);
  }

 private:
  void weigh_single_changes(const Tuple& tuple) {
    constexpr size_t kMostRowsTried = 2000;
    find_gaps_that_share_a_cell(tuple);
    const std::vector<uint32_t>& rows = ledger_.rows();
    const size_t count = std::min(rows.size(), kMostRowsTried);
    for (size_t tried = 0, at = random_.below(rows.size()); tried < count; ++tried) {
      at = at + 1 == rows.size() ? 0 : at + 1;
      const uint32_t* const cells = ledger_.cells(rows[at]);
      size_t differing = 0;
      size_t places = 0;
      for (size_t place = 0; place < strength_; ++place) {
        const auto differs =
            static_cast<size_t>(cells[tuple.columns[place]] != tuple.values[place]);
        differing += differs;
        places += differs * place;
      }
      if (differing == 1) weigh_change(rows[at], tuple, places);
    }
    spend(30 + count * strength_);
  }

  void find_gaps_that_share_a_cell(const Tuple& tuple) {
    for (size_t place = 0; place < strength_; ++place) {
      sharing_[place].clear();
      marks_[tuple.columns[place]] = static_cast<uint8_t>(place + 1);
    }
    for (const Ledger::Gap& gap : ledger_.gaps()) {
      for (size_t at = 0; at < strength_; ++at) {
        const size_t mark = marks_[gap.tuple.columns[at]];
        if (mark != 0 && gap.tuple.values[at] == tuple.values[mark - 1])
          sharing_[mark - 1].push_back(&gap);
      }
    }
    for (size_t place = 0; place < strength_; ++place) marks_[tuple.columns[place]] = 0;
    spend(ledger_.gaps().size() * strength_);
  }

  /// A cell that has just changed must not change back at once.
  bool is_resting(uint32_t row, size_t column) const {
    constexpr uint64_t kStepsOfRest = 3;
    const uint64_t step = changed_at_[row * columns_ + column];
    return step != 0 && steps_ - step <= kStepsOfRest;
  }

  /// Returns the gap's weight if the cells have its values in every column but `excepted`.
  int64_t gain(const Ledger::Gap& gap, const uint32_t* cells, size_t excepted) const {
    for (size_t at = 0; at < strength_; ++at) {
      const uint32_t column = gap.tuple.columns[at];
      if (column != excepted && cells[column] != gap.tuple.values[at]) return 0;
    }
    return ledger_.weight(gap);
  }

  void offer_trial() {
    if (std::pair(trial_.score, best_.last_change) > std::pair(best_.score, trial_.last_change))
      std::swap(best_, trial_);
  }

  void begin_trial(uint32_t row, int64_t score) {
    trial_.row = row;
    trial_.score = score;
    trial_.last_change = 0;
    trial_.values.assign(ledger_.cells(row), ledger_.cells(row) + columns_);
    spend(10 + columns_ / 8);
  }

  void weigh_change(uint32_t row, const Tuple& tuple, size_t place) {
    const uint32_t column = tuple.columns[place];
    if (is_resting(row, column)) return;
    int64_t score = -ledger_.loss(row, column);
    for (const Ledger::Gap* gap : sharing_[place]) score += gain(*gap, ledger_.cells(row), column);
    spend(10 + 2 * sharing_[place].size());
    if (score < best_.score) return;
    begin_trial(row, score);
    trial_.values[column] = tuple.values[place];
    trial_.last_change = changed_at_[row * columns_ + column];
    mender_.allows(trial_.values.data(), column) ? offer_trial() : forbidden_.push_back(row);
  }

  /// A tuple that loses several of its cells counts several times, so the score may be too low.
  void weigh_insertion(uint32_t row, const Tuple& tuple) {
    begin_trial(row, 0);
    mender_.insert(tuple, strength_, trial_.values, marks_);
    spend(20 + columns_ + 2 * ledger_.gaps().size());
    for (size_t column = 0; column < columns_; ++column) {
      if (trial_.values[column] == ledger_.cells(row)[column]) continue;
      if (is_resting(row, column)) return;
      trial_.score -= ledger_.loss(row, column);
      trial_.last_change = std::max(trial_.last_change, changed_at_[row * columns_ + column]);
    }
    for (const Ledger::Gap& gap : ledger_.gaps())
      trial_.score += gain(gap, trial_.values.data(), columns_);
    offer_trial();
  }

  Ledger& ledger_;
  size_t strength_;
  size_t columns_;
  Random& random_;
  Mender mender_;
  int64_t effort_;
  uint64_t steps_ = 0;
  std::vector<uint64_t> changed_at_;  ///< The step in which each cell last changed.
  std::vector<uint8_t> marks_;  ///< There is one for each column, and they are 0 between uses.
  std::array<std::vector<const Ledger::Gap*>, kHighestStrength> sharing_;
  std::vector<uint32_t> forbidden_;  ///< Rows in which a rule forbids the single change.
  Move best_;
  Move trial_;
};

/// Says whether the move would take a value from the only row that has it.
bool loses_a_value(const Ledger& ledger, const GapCloser::Move& move) {
  for (size_t column = 0; column < move.values.size(); ++column) {
    const uint32_t value = ledger.cells(move.row)[column];
    const auto has_it_too = [&](uint32_t row) {
      return row != move.row && ledger.cells(row)[column] == value;
    };
    if (value != move.values[column] && !has_any(ledger.rows(), has_it_too)) return true;
  }
  return false;
}

}  // namespace

std::vector<Assignment> shrink_cover(const CoverProblem& problem, std::vector<Assignment> rows,
                                     Random& random, int64_t effort) {
  const size_t fewest = std::max<size_t>(problem.backbone.size(), 1);
  if (rows.size() <= fewest) return rows;
  Ledger ledger(problem, rows);
  GapCloser search(problem, ledger, random, effort);
  while (ledger.rows().size() > fewest && search.has_effort()) {
    ledger.keep_rows();
    ledger.remove_weakest();
    while (!ledger.gaps().empty() && search.has_effort()) {
      const GapCloser::Move* move = search.propose();
      ledger.make_gaps_heavier();
      if (move != nullptr) search.make(*move);
    }
  }
  if (ledger.gaps().empty()) ledger.keep_rows();
  return ledger.kept_rows();
}

// While there are many gaps, weights would only shift them about. So the search then takes no loss.
std::vector<Assignment> widen_cover(const CoverProblem& problem,
                                    const std::vector<Assignment>& rows, Random& random,
                                    int64_t effort) {
  constexpr size_t kFewGaps = 32;
  Ledger ledger(problem, rows);
  GapCloser search(problem, ledger, random, effort);
  size_t fewest = ledger.gaps().size();
  while (fewest > 0 && search.has_effort()) {
    const GapCloser::Move* move = search.propose();
    if (fewest <= kFewGaps) ledger.make_gaps_heavier();
    if (move == nullptr || (fewest > kFewGaps && move->score < 0) || loses_a_value(ledger, *move))
      continue;
    search.make(*move);
    if (ledger.gaps().size() >= fewest) continue;
    fewest = ledger.gaps().size();
    ledger.keep_rows();
  }
  return ledger.kept_rows();
}

}  // namespace gpu_sharding
