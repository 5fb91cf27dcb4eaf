#pragma once

#include "plan/plan.h"
#include "report/style.h"

namespace gpu_sharding {

/// Says whether a list leaves out the cases that do not run. Unlike CTest, it copes with millions,
/// so it does that only on request.
bool list_deselects(const Settings& settings);

/// Writes a line for each case and then the totals, in the form that CUTLASS's pytest plugin
/// prints.
void write_list(const Plan& plan, const Sink& out, Style style = {});

/// Writes the same as one JSON document, with a case on each line.
void write_list_json(const Plan& plan, const Sink& out);

}  // namespace gpu_sharding
