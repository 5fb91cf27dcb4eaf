#pragma once

#include "expr/expression.h"

namespace gpu_sharding {

/// Warns where a resolved comparison tests a parameter for a value that it never has. Such a test
/// has the same result for every case, which is seldom what was meant.
void lint_comparison(const Expression& expression, const Node& comparison,
                     const std::vector<Parameter>& parameters, std::vector<Error>& warnings);

/// Warns where a resolved condition is true although it does not look so: the string `OFF` from
/// CMake, or the `'b'` of `x == 'a' or 'b'`.
void lint_condition(const Expression& expression, const Node& condition,
                    const std::vector<Parameter>& parameters, std::vector<Error>& warnings);

}  // namespace gpu_sharding
