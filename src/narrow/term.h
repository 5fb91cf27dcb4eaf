#pragma once

#include <map>

#include "expr/value.h"
#include "narrow/finding.h"

namespace gpu_sharding {

/// A parameter of an axis, or an item of one, such as `tile[0]`.
struct AxisQuantity {
  std::string name;
  Value::Items values;  ///< There is one for each row.

  bool is_all(bool (Value::*kind)() const) const { return has_only(values, std::mem_fn(kind)); }
};

/// What each row of an axis that was tried has shown.
using Findings = std::map<uint32_t, Finding>;

/// A condition on one axis.
struct AxisTerm {
  std::string text;  ///< It is empty if the term holds for every row.
  std::vector<bool> rows;
};

/// Returns the terms of one test, or else of two, that hold for the rows that failed and for none
/// that passed. The simplest comes first. Some of the others have no text: they are as wide as the
/// passes allow, and only show which rows are in doubt.
std::vector<AxisTerm> fitting_terms(const std::vector<AxisQuantity>& quantities,
                                    const Findings& findings);

}  // namespace gpu_sharding
