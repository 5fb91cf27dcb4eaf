#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Returns text such as `0.4 s`, `12 min` or `3.5 h`.
std::string format_duration(double seconds);

/// Returns the first `most` items, and then one that counts the rest. A single further item is kept
/// instead.
Strings shortened(Strings items, size_t most);

/// Returns each item indented on a line of its own.
std::string indented(const Strings& items, size_t spaces);

}  // namespace gpu_sharding
