#pragma once

#include "plan/space/classes.h"
#include "plan/space/factors.h"

namespace gpu_sharding {

/// Makes cases for one level from the diagram of its pool, without listing the pool.
class Constructor {
 public:
  /// It refers to its arguments. Only the plan's machine and settings are used.
  Constructor(Census& census, size_t level, const Plan& plan, const Memory& memory,
              std::optional<double> cost_scale);

  /// Returns the picks for a `STRENGTH` or a `COUNT`, as `Construction::pick` says.
  std::vector<Rows> pick(const std::vector<Rows>& given, const std::vector<Rows>& kept,
                         uint64_t seed);

  /// Cases that stand for the pool of a `BUDGET`, and that take several times as long as it allows.
  struct Candidates {
    std::vector<Rows> cover;  ///< These cover every pair, and fit the budget together.
    std::vector<Rows> others;
  };
  Candidates candidates(uint64_t seed);

  /// Returns how many pairs the level's pool and the cases that it takes anyway have.
  size_t possible_pairs();

 private:
  /// The part of the pool that has one combination of `PER`.
  struct Part {
    Diagram set;
    std::vector<Rows> given = {};
    std::vector<Rows> picks = {};
  };

  std::map<Diagram, Part> parts();
  /// Gives each part its given cases, and as many of its kept ones as it has room for.
  void share_out(std::map<Diagram, Part>& all, const std::vector<Rows>& given,
                 const std::vector<Rows>& kept, size_t room) const;
  std::vector<Rows> cover(const Part& part, const Share& share, double effort_share,
                          Random& random);
  void fill(Part& part, double count, Random& random);
  Diagram cases_within(double seconds, Diagram set);
  double seconds_of(const std::vector<Rows>& cases) const;
  void refuse_if_too_many(double count) const;

  Space& space_;
  size_t level_;
  const LevelRule& rule_;
  const Plan& plan_;
  const Memory& memory_;
  std::optional<double> cost_scale_;
  Diagram pool_;
  Diagram concerned_;                  ///< The pool, and the cases that the level takes anyway.
  std::vector<Diagram> by_parameter_;  ///< There is one for each parameter of `PER`.
  Diagram by_per_;
  Factors factors_;
};

}  // namespace gpu_sharding
