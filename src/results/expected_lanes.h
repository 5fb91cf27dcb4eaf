#pragma once

#include "results/merged.h"

namespace gpu_sharding {

/// Returns the expected lanes that are not among `lanes`.
///
/// A lane is expected by its kind, which any build satisfies, or by its kind and its build. A
/// device goes by any name that its datasheet has, and letter case does not count. The lane
/// `A100+T4` is not the lane `A100`, because only some of its cases ran there.
Strings find_missing_lanes(const std::vector<Lane>& lanes, Strings expected);

}  // namespace gpu_sharding
