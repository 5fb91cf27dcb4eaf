#include "narrow/challenger.h"

#include <cmath>

#include "cover/tuple_index.h"

namespace gpu_sharding {

/// Returns the cheapest case for which the condition holds, and that is not known to skip itself.
Assignment Challenger::cheapest(const Paths::Costs& cost) const {
  const auto if_allowed = [&](size_t column, uint32_t value) {
    const bool is_allowed =
        condition_.allows(column, value) && skipping_.count({column, value}) == 0;
    return is_allowed ? cost(column, value) : HUGE_VAL;
  };
  return paths_.cheapest(if_allowed).value_or(start_);
}

Challenger::Cells Challenger::values_seen(Finding finding) const {
  Cells seen;
  for (const auto& [values, own] : trials_.results()) {
    if (own != finding || (finding == Finding::Fails && !condition_.holds_for(values))) continue;
    for (size_t column = 0; column < values.size(); ++column) seen.emplace(column, values[column]);
  }
  return seen;
}

/// A case that skips itself says nothing of its values. So each half of what it changes in the
/// start is tried by itself, down to the values that make it skip.
bool Challenger::passes(const Assignment& values) {
  const Finding finding = trials_.finding_for(values);
  if (finding != Finding::Unknown) return finding == Finding::Passes;
  const std::vector<size_t> changed = Contrast{start_, values}.differing_columns();
  bool has_split = false;
  for (size_t half = 0; half < 2 && changed.size() > 1; ++half) {
    Assignment target = start_;
    for (size_t at = half; at < changed.size(); at += 2) target[changed[at]] = values[changed[at]];
    const Assignment part = cheapest([&](size_t column, uint32_t value) {
      return value == target[column]                              ? 0
             : value == values[column] || value == start_[column] ? 1
                                                                  : HUGE_VAL;
    });
    if (part == values || part == start_) continue;
    has_split = true;
    if (passes(part)) return true;
  }
  if (!has_split) skipping_.emplace(changed[0], values[changed[0]]);
  return false;
}

void Challenger::try_inside() {
  constexpr size_t kMostChallenges = 16;
  constexpr size_t kMixtures = 6;
  const auto rank_of = [&](size_t column, uint32_t value) { return axes_[column].rank_of(value); };
  for (size_t known = SIZE_MAX; std::exchange(known, skipping_.size()) != skipping_.size();) {
    if (passes(cheapest(rank_of))) return;
  }
  const size_t mixtures = condition_.count_wide_terms() > 1 ? kMixtures : 0;
  for (size_t done = 0; done < kMostChallenges; ++done) {
    const Cells seen = values_seen(Finding::Fails);
    const Assignment values = cheapest([&](size_t column, uint32_t value) {
      const double interest = seen.count({column, value}) != 0           ? 1e9
                              : has(axes_[column].telling_rows(), value) ? 0
                                                                         : 1e6;
      return interest + static_cast<double>(random_.below(1000));
    });
    bool is_new = done < mixtures;
    for (size_t column = 0; column < values.size(); ++column)
      is_new = is_new || seen.count({column, values[column]}) == 0;
    if (!is_new || passes(values)) return;
  }
}

/// Returns the case nearest to the start that misses only this column's term. Its values for the
/// wide terms are the smallest if `direction` is 1, and the largest if it is -1.
std::optional<Assignment> Challenger::just_outside(size_t missed, double direction) const {
  return paths_.cheapest([&](size_t column, uint32_t value) {
    const double rank = axes_[column].rank_of(value);
    if (condition_.allows(column, value) == (column == missed)) return HUGE_VAL;
    if (column == missed) return std::abs(rank - axes_[column].rank_of(start_[column]));
    if (condition_.is_wide(column)) return direction * rank;
    return value == start_[column] ? 0.0 : 1.0;
  });
}

void Challenger::try_outside() {
  for (const auto& [column, term] : condition_.terms) {
    if (condition_.count_wide_terms() == (condition_.is_wide(column) ? 1 : 0)) continue;
    for (const double direction : {1, -1}) {
      if (const auto values = just_outside(column, direction)) trials_.finding_for(*values);
    }
  }
}

size_t Challenger::count_untried() const {
  const Cells failed = values_seen(Finding::Fails);
  const Cells passed = values_seen(Finding::Passes);
  const TupleIndex index(paths_.sizes(), 1);
  const std::vector<bool> occurs = occurring_tuples(paths_, index);
  size_t count = 0;
  for (uint32_t number = 0; number < index.size(); ++number) {
    const Tuple cell = index.tuple(number);
    const Cells& seen = condition_.allows(cell.columns[0], cell.values[0]) ? failed : passed;
    if (occurs[number] && seen.count({cell.columns[0], cell.values[0]}) == 0) ++count;
  }
  return count;
}

}  // namespace gpu_sharding
