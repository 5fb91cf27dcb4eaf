#pragma once

#include "plan/ties.h"

namespace gpu_sharding {

/// Keeps those of the due cases that cover most within the setting `BUDGET`. If not all fit, it
/// takes the others out of their levels, gives the kept ones their shards, and returns true. Throws
/// if nothing would be tested. The due members of each tie must come first.
bool cut_to_budget(Plan& plan, const Ties& ties);

}  // namespace gpu_sharding
