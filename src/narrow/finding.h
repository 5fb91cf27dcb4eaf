#pragma once

namespace gpu_sharding {

/// What trying a case has shown. It is unknown if the case skips itself, or if there is no such
/// case.
enum class Finding { Passes, Fails, Unknown };

}  // namespace gpu_sharding
