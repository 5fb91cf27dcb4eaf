#pragma once

#include "plan/plan.h"

// A plan lists the cases that run, and may only count the others. These functions list more of them
// in a finished plan. That changes the cases' numbers, and nothing that was decided.
namespace gpu_sharding {

/// Lists the cases of which `wanted` is true, in each matrix in which they are within the limit.
void list_cases(Plan& plan, const std::function<bool(const CasePlan&)>& wanted);

/// Lists every combination of a matrix if they are within the limit, or else every valid one if
/// those are.
void list_all_cases(Plan& plan);

void list_named_cases(Plan& plan, const Strings& names);

/// Does what `list_all_cases` does for plans of one suite, so that a case has the same number in
/// each. Where cases stay unlisted, it lists an example of each kind for each value.
void list_alike(std::vector<Plan>& plans);

/// Returns a plan that has sampled nothing. It lists the cases that no rule bars. Where those are
/// too many, it has one for each value, each variant and each text of its command's words and
/// inputs.
Plan survey_cases(const Suite& suite, Machine machine, Settings settings);

}  // namespace gpu_sharding
