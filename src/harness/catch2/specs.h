#pragma once

#include "harness/catch2/case_key.h"
#include "job/batch.h"

// A test spec is Catch2's filter. It ignores letter case, and no escape keeps a `*` at either end
// of a name from matching anything. So a name alone can select other cases too.
namespace gpu_sharding {

/// Returns the arguments that select the batch's cases.
Strings catch2_specs(const Batch& batch);

/// Says whether the spec for the case `name` also selects a case that is named `other`.
bool catch2_name_selects(std::string_view name, std::string_view other);

/// Returns what to add to the spec for a case so that it leaves out another that its name selects.
/// The text is empty if no spec tells the two apart.
std::string catch2_narrowing(const std::string& name, const Strings& tags,
                             const std::string& other_name, const Strings& other_tags);

}  // namespace gpu_sharding
