#pragma once

#include "report/style.h"
#include "results/across_lanes.h"

namespace gpu_sharding {

/// Returns each wrapper under which cases that count have run.
Strings wrappers_of(const Lane& lane);

/// Returns text such as `ctest -L L0, 8 shards, plan 232478cfe7, under the wrapper valgrind`.
std::string lane_facts(const Lane& lane);

/// Returns text such as `72 cases: 70 passed, 2 skipped`.
std::string counts_text(const VerdictCounts& counts);

/// Returns text such as `nightly-41 (2027-01-31 23:59 UTC)`.
std::string run_label(const std::optional<std::string>& name, double began);

/// Returns text such as `2 new failures, 1 old, 3 fixed`, for a run that has a baseline.
std::string changes_text(const Merged& merged);

/// Returns the summary for people: what was run, each check that failed, the failures' patterns,
/// and last the verdict. `now` is in seconds since 1970.
std::string merge_text(const Merged& merged, const FailureGroups& groups, Style style, double now);

}  // namespace gpu_sharding
