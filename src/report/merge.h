#pragma once

#include "base/json.h"
#include "report/style.h"
#include "results/failures.h"

namespace gpu_sharding {

using FailureGroups = std::vector<FailureGroup>;

/// Returns text such as `ctest -L L1 in ./gemm`, or nothing if neither a known filter nor a
/// directory narrowed the run.
std::optional<std::string> filters_text(const Merged& merged);

/// Returns the summary for people: what was run, each check that failed, the failures' patterns,
/// and last the verdict.
std::string merge_text(const Merged& merged, const FailureGroups& groups, Style style);

/// Returns the JSON report without its cases.
Json::Object merge_summary_json(const Merged& merged, const FailureGroups& groups);

/// Returns the whole JSON report, with a case on each line.
std::string merge_json_text(const Merged& merged, const FailureGroups& groups);

}  // namespace gpu_sharding
