#include "cover/cover.h"

#include <numeric>

#include "base/number.h"
#include "cover/algebraic.h"
#include "cover/local_search.h"

namespace gpu_sharding {
namespace {

using Array = std::vector<Assignment>;

/// Returns the wanted tuples of the columns that have the most values.
std::vector<uint32_t> backbone_of(const CoverProblem& problem) {
  const std::vector<uint32_t>& sizes = problem.paths.sizes();
  std::vector<uint32_t> columns(sizes.size());
  std::iota(columns.begin(), columns.end(), 0);
  sort_by(columns,
          [&](uint32_t a, uint32_t b) { return std::pair(sizes[b], a) < std::pair(sizes[a], b); });
  columns.resize(problem.index.strength());
  std::sort(columns.begin(), columns.end());
  std::vector<uint32_t> numbers = {0};
  for (size_t place = 0; place < columns.size(); ++place) {
    for (const uint32_t sum : std::exchange(numbers, {})) {
      for (uint32_t value = 0; value < sizes[columns[place]]; ++value)
        numbers.push_back(sum + problem.index.term(place, columns[place], value));
    }
  }
  const auto is_unwanted = [&](uint32_t number) { return !problem.is_wanted[number]; };
  erase_where(numbers, is_unwanted);
  return numbers;
}

CoverProblem problem_of(const CoverTask& task, size_t strength) {
  const TupleIndex index(task.paths.sizes(), strength);
  CoverProblem problem{task.paths, index, occurring_tuples(task.paths, index)};
  for (const Assignment& row : task.given) {
    index.for_row(row.data(),
                  [&](uint32_t number, const Tuple::Parts&) { problem.is_wanted[number] = false; });
  }
  problem.backbone = backbone_of(problem);
  return problem;
}

/// The unit is about one look at a tuple, of which a core makes 300 million a second. The effort
/// grows with the task, so that many small ones take no longer than a large one. Changing any of
/// these numbers changes users' picks.
int64_t effort_for(const CoverTask& task, const CoverProblem& problem) {
  const auto wanted = std::count(problem.is_wanted.begin(), problem.is_wanted.end(), true);
  const double most = problem.index.strength() <= 2 ? 2e8 : 1.5e9;
  return static_cast<int64_t>(std::min(
      {5e4 * static_cast<double>(wanted), 5e4 * task.paths.count(), most * task.effort_share}));
}

/// The rows that a formula gives can be far fewer than the greedy ones, even if a rule spoils some.
Array first_cover(const CoverProblem& problem, Random& random, int64_t effort) {
  Array greedy;
  Array algebraic = algebraic_rows(problem.paths.sizes(), problem.index.strength(),
                                   3 * problem.backbone.size() + 32, random);
  if (!algebraic.empty()) {
    const auto is_invalid = [&](const Assignment& row) { return !problem.paths.has(row); };
    erase_where(algebraic, is_invalid);
    add_greedy_rows(problem, algebraic, SIZE_MAX, random, effort);
    if (algebraic.size() <= problem.backbone.size()) return algebraic;
  }
  add_greedy_rows(problem, greedy, SIZE_MAX, random, effort);
  return !algebraic.empty() && algebraic.size() < greedy.size() ? algebraic : greedy;
}

Array smallest_cover(const CoverTask& task, const CoverProblem& problem) {
  Random random(task.seed);
  const int64_t effort = effort_for(task, problem);
  return shrink_cover(problem, first_cover(problem, random, 2 * effort), random, effort);
}

bool has_at_most_tuples(const Paths& paths, size_t strength, size_t most) {
  return count_tuples(paths.sizes(), strength) <= static_cast<double>(most);
}

/// Adds rows up to `count`, and changes them all to cover more.
void cover_partly(const CoverTask& task, const CoverProblem& problem, Array& rows, size_t count) {
  constexpr size_t kMostGaps = 100'000;  // Each step of the local search looks at them all.
  Random random(task.seed);
  const int64_t effort = effort_for(task, problem) / 4;
  const size_t gaps = add_greedy_rows(problem, rows, count, random, effort);
  if (gaps > 0 && gaps <= kMostGaps) rows = widen_cover(problem, rows, random, effort);
}

}  // namespace

uint64_t CoverTask::hash() const {
  uint64_t hash = scramble(paths.hash() ^ seed) ^ static_cast<uint64_t>(effort_share * 1e18);
  for (const Assignment& row : given) {
    for (const uint32_t value : row) hash = scramble(hash ^ value);
  }
  return hash;
}

Array cover_tuples(const CoverTask& task, size_t strength) {
  constexpr double kMostTuplesInRows = 2e9;
  strength = std::min(strength, task.paths.columns());
  if (!has_at_most_tuples(task.paths, strength, kMostTuples)) {
    throw Error(cat("there are more than ", with_commas(kMostTuples), " combinations of ", strength,
                    " values"),
                "use a lower STRENGTH, fewer parameters in OVER, or COUNT");
  }
  const CoverProblem problem = problem_of(task, strength);
  const auto rows = static_cast<double>(problem.backbone.size());
  if (rows > kMostCases ||
      rows * static_cast<double>(problem.index.tuples_in_row()) > kMostTuplesInRows) {
    throw Error(cat("covering every combination of ", strength, " values takes at least ",
                    count_of(problem.backbone.size(), "case"), ", which is too many to construct"),
                "use a lower STRENGTH, fewer parameters in OVER, or COUNT");
  }
  return smallest_cover(task, problem);
}

Array cover_most(CoverTask task, size_t count) {
  constexpr size_t kMostTriples = 2'000'000;
  if (count == 0) return {};
  Array rows;
  if (task.paths.columns() < 2 || !has_at_most_tuples(task.paths, 2, kMostTuples)) {
    cover_partly(task, problem_of(task, 1), rows, count);
    return rows;
  }
  const CoverProblem pairs = problem_of(task, 2);
  if (pairs.backbone.size() <= count) rows = smallest_cover(task, pairs);
  if (pairs.backbone.size() > count || rows.size() > count) {
    rows.clear();
    cover_partly(task, problem_of(task, 1), rows, count);
    cover_partly(task, pairs, rows, count);
  } else if (rows.size() < count && task.paths.columns() > 2 &&
             has_at_most_tuples(task.paths, 3, kMostTriples)) {
    task.given.insert(task.given.end(), rows.begin(), rows.end());
    Array further;
    cover_partly(task, problem_of(task, 3), further, count - rows.size());
    rows.insert(rows.end(), further.begin(), further.end());
  }
  return rows;
}

std::optional<size_t> count_pairs(const Paths& paths) {
  if (paths.columns() < 2 || !has_at_most_tuples(paths, 2, kMostTuples)) return std::nullopt;
  try {
    const std::vector<bool> occurs = occurring_tuples(paths, TupleIndex(paths.sizes(), 2));
    return std::count(occurs.begin(), occurs.end(), true);
  } catch (const TooTangled&) {
    return std::nullopt;
  }
}

}  // namespace gpu_sharding
