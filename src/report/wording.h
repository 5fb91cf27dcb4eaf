#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Returns text such as `0.4 s`, `12 min` or `3.5 h`.
std::string format_duration(double seconds);

/// Returns a program's output without the escape sequences that colour it on a terminal.
std::string without_colours(std::string_view output);

/// Returns valid UTF-8 of about `most` bytes at most. Text that was cut ends with `...`.
std::string clipped(std::string_view text, size_t most);

/// Returns the first `most` items, and then one that counts the rest. A single further item is kept
/// instead.
Strings shortened(Strings items, size_t most);

/// Returns each item indented on a line of its own.
std::string indented(const Strings& items, size_t spaces);

}  // namespace gpu_sharding
