#pragma once

#include "base/hash.h"
#include "plan/sample/tuples.h"

namespace gpu_sharding {

/// Returns what it is worth to cover one tuple of this choice. Each lower strength weighs 128 times
/// as much, so that a value outweighs the pairs that it might cost, and a pair the triples.
uint32_t weight_of(const TupleSpace& space, const TupleSpace::Choice& choice);

/// A set of picks from a pool, and a search for picks that cover more tuples, those of a lower
/// strength first.
///
/// `add_best` is a greedy construction, which takes the best of a few candidates. `improve` is a
/// local search with dynamic weights: it draws a missing tuple, and changes the pick that can take
/// that tuple at the least loss. Effort is counted in tuples looked at, never in time, so that
/// every machine makes the same picks.
class CoverSearch {
 public:
  /// `pool` is in random order. `given` are cases that run anyway. `is_free` has a 0 for each case
  /// of the matrix, and has that again afterwards.
  CoverSearch(const TupleSpace& space, const Cases& pool, const Cases& given, Random& random,
              std::vector<uint8_t>& is_free);
  CoverSearch(const CoverSearch&) = delete;
  CoverSearch& operator=(const CoverSearch&) = delete;
  ~CoverSearch();

  const Cases& picks() const { return picks_; }
  bool is_complete() const { return missing() == Missing{}; }

  void add(CaseNumber number);
  /// Makes the picks so far stay, whatever the search finds.
  void fix_picks() { fixed_ = picks_.size(); }

  /// Looks at `tries` candidates, and adds the one that covers most. `worth` turns what a case
  /// would cover into its worth, which is 0 if it is not wanted. Returns false if no candidate was
  /// worth anything.
  bool add_best(size_t tries, const std::function<double(uint32_t, double)>& worth = {});

  /// Exchanges picks to cover more, until nothing is missing or the effort is spent.
  void improve(int64_t& effort);

 private:
  using Point = TupleSpace::Point;
  using Missing = std::array<size_t, kHighestStrength>;
  struct Exchange {
    size_t slot;
    Point point;
    int64_t gain;
  };

  Missing missing() const;
  uint32_t any_missing_tuple();
  const Point& point_in(size_t slot);
  void count_in(CaseNumber number);
  void count_out(CaseNumber number);
  void replace(size_t slot, CaseNumber number);
  void go_back_to(const Cases& picks);
  bool settle_on_free_case(Point& point) const;
  int64_t gain_of_exchange(const Point& out, const Point& in, uint64_t axes) const;
  std::optional<Exchange> best_exchange(uint32_t tuple, std::optional<size_t> resting,
                                        int64_t& effort);

  const TupleSpace& space_;
  const Cases& pool_;
  Random& random_;
  std::vector<uint8_t>& is_free_;
  Cases picks_;
  std::vector<Point> recent_points_;  ///< A cache of the picks' points, which are slow to work out.
  size_t fixed_ = 0;
  size_t next_in_pool_ = 0;

  // The next four have an entry for each tuple.
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> witnesses_;  ///< A case of the pool that has it.
  std::vector<uint32_t> positions_;  ///< Where it is in `missing_`.
  std::vector<uint32_t> weights_;

  std::array<Cases, kHighestStrength> missing_;  ///< The pool's uncovered tuples, by strength.
};

}  // namespace gpu_sharding
