#pragma once

#include "diagram/paths.h"
#include "narrow/axis.h"

namespace gpu_sharding {

/// A term for each of some columns, which must all hold.
struct FailureCondition {
  std::map<size_t, AxisTerm> terms;

  bool allows(size_t column, uint32_t value) const {
    const auto term = terms.find(column);
    return term == terms.end() || term->second.rows[value];
  }

  bool holds_for(const Assignment& values) const {
    return has_only(terms, [&](const auto& term) { return term.second.rows[values[term.first]]; });
  }

  /// Says whether the column has a term that allows more than one value.
  bool is_wide(size_t column) const {
    const auto term = terms.find(column);
    return term != terms.end() &&
           std::count(term->second.rows.begin(), term->second.rows.end(), true) > 1;
  }

  size_t count_wide_terms() const {
    return count_where(terms, [&](const auto& term) { return is_wide(term.first); });
  }
};

}  // namespace gpu_sharding
