#pragma once

#include "plan/ties.h"

namespace gpu_sharding {

/// Takes the cases for which the setting `WHERE` does not hold out of their levels. Tied tests stay
/// if one of them does.
void apply_where(Plan& plan, const Ties& ties);

/// Keeps the cases that `WHERE` does not want from counting as cases without a device.
void excuse_missing_devices(Plan& plan, MatrixPlan& part);

}  // namespace gpu_sharding
