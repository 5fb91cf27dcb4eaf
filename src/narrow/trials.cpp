#include "narrow/trials.h"

#include <cmath>

namespace gpu_sharding {
namespace {

/// Returns the path with values of the two cases that comes nearest to having the passing one's in
/// the `moved` columns, and the failing one's elsewhere. The first of them is always moved.
Assignment blend(const Contrast& contrast, const std::vector<size_t>& moved, const Paths& paths) {
  const auto cost = [&](size_t column, uint32_t value) {
    const bool is_moved = has(moved, column);
    if (value == (is_moved ? contrast.passing : contrast.failing)[column]) return 0.0;
    const bool is_other = value == (is_moved ? contrast.failing : contrast.passing)[column];
    return is_other && column != moved[0] ? 1 : HUGE_VAL;
  };
  return paths.cheapest(cost).value_or(contrast.passing);
}

}  // namespace

Finding Trials::run(const Assignment& values) {
  if (runs_ == most_runs_) throw OutOfRuns();
  ++runs_;
  return run_(values);
}

Finding Trials::finding_for(const Assignment& values) {
  const auto known = results_.find(values);
  return known != results_.end() ? known->second
                                 : results_.emplace(values, run(values)).first->second;
}

void Trials::repeat(const Assignment& values, size_t times) {
  for (size_t done = 0; done < times; ++done) {
    if (run(values) != results_.at(values)) throw Flaky(values);
  }
}

std::vector<size_t> Contrast::differing_columns() const {
  std::vector<size_t> columns;
  for (size_t column = 0; column < failing.size(); ++column) {
    if (failing[column] != passing[column]) columns.push_back(column);
  }
  return columns;
}

Contrast bisect(Contrast contrast, const Paths& paths, Trials& trials, Random& random) {
  constexpr size_t kHalvesTried = 4;
  for (size_t attempt = 0;; ++attempt) {
    std::vector<size_t> moved = contrast.differing_columns();
    if (moved.size() == 1 || attempt == kHalvesTried + moved.size()) return contrast;
    if (attempt < kHalvesTried) {
      if (attempt > 0) random.shuffle(moved);
      moved.resize(moved.size() / 2);
    } else {
      moved = {moved[attempt - kHalvesTried]};
    }
    Assignment between = blend(contrast, moved, paths);
    const Finding finding =
        between == contrast.passing ? Finding::Unknown : trials.finding_for(between);
    if (finding == Finding::Unknown) continue;
    (finding == Finding::Fails ? contrast.failing : contrast.passing) = std::move(between);
    return bisect(std::move(contrast), paths, trials, random);
  }
}

}  // namespace gpu_sharding
