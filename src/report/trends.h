#pragma once

#include "report/style.h"
#include "results/trends.h"

namespace gpu_sharding {

/// Returns each case that has failed or been flaky. Those that still fail come first.
std::string trends_text(const Trends& trends, Style style);

/// Returns every case, each on a line.
std::string trends_json_text(const Trends& trends);

}  // namespace gpu_sharding
