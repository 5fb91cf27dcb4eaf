#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpu_sharding {

/// Reads all of `text` as a 64-bit integer: decimal, `0x`, `0o` or `0b`, with an optional sign.
/// Returns nothing for any other text, or if the number does not fit.
std::optional<int64_t> parse_integer(std::string_view text);

/// Reads all of `text` as a finite decimal number. Returns nothing for any other text.
std::optional<double> parse_float(std::string_view text);

/// Returns the shortest text that reads back as `number`, in Python's notation.
std::string format_float(double number);

/// Does the same, but writes a whole number without `.0`.
std::string format_number(double number);

/// Returns text such as `6,912`.
std::string with_commas(uint64_t number);

/// Returns text such as `1 case` or `6,912 cases`. The default plural adds an `s`.
std::string count_of(uint64_t number, std::string_view singular, std::string_view plural = {});

/// Says whether a count that was summed as a `double` is still exact.
constexpr bool is_exact(double count) {
  return count < 0x1p53;
}

/// These do the same for such a count. One that is not exact becomes text such as `about 4.6e61`.
std::string format_amount(double count);
std::string amount_of(double count, std::string_view singular);

}  // namespace gpu_sharding
