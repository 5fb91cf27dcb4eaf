#pragma once

#include <functional>

namespace gpu_sharding::os {

/// Runs `work`, which must not throw, in a child of this process, and exits as the child did. Each
/// of the two processes cleans up after the other, so no descendant is left even if one of them is
/// killed with SIGKILL, or the process that started this one dies.
[[noreturn]] void run_guarded(const std::function<int()>& work);

}  // namespace gpu_sharding::os
