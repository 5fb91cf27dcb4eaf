#pragma once

#include "plan/space/classes.h"

// A few cases that speak for a matrix whose combinations are too many to walk.
namespace gpu_sharding {

/// Adds a case of the set for each row of each axis that the set has.
void add_example_of_each_row(CaseList& cases, Space& space, Diagram set);

/// Adds a case for each way in which the rules treat cases and each choice of the templates' texts.
/// Throws `TooTangled` if those are more than `most`.
void add_example_of_each_text(CaseList& cases, const Matrix& matrix, const Machine& machine,
                              const std::vector<Template>& templates, size_t most);

/// Says whether the condition holds for some combination on some group of devices. If that is too
/// much work to tell, it may.
bool may_hold_anywhere(const Expression& condition, const Matrix& matrix, const Machine& machine);

}  // namespace gpu_sharding
