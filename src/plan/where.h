#pragma once

#include "plan/ties.h"

namespace gpu_sharding {

/// Takes the cases for which the setting `WHERE` does not hold out of their levels. Tied tests stay
/// if one of them does.
void apply_where(Plan& plan, const Ties& ties);

}  // namespace gpu_sharding
