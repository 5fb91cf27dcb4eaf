#include "base/number.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/limits.h"
#include "base/text.h"

namespace gpu_sharding {
namespace {

/// Returns the text that `std::to_chars` writes with these further arguments.
template <class... Format>
std::string characters_of(double number, Format... format) {
  std::array<char, 48> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), number, format...).ptr};
}

}  // namespace

std::optional<int64_t> parse_integer(std::string_view text) {
  const bool negative = strip_prefix(text, "-");
  if (!negative) strip_prefix(text, "+");
  int base = 10;
  if (strip_prefix(text, "0x") || strip_prefix(text, "0X")) {
    base = 16;
  } else if (strip_prefix(text, "0o")) {
    base = 8;
  } else if (strip_prefix(text, "0b")) {
    base = 2;
  }
  uint64_t magnitude = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, magnitude, base);
  const uint64_t limit = uint64_t{INT64_MAX} + (negative ? 1 : 0);
  if (error != std::errc() || stop != end || magnitude > limit) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<double> parse_float(std::string_view text) {
  // strtod alone would also take "inf", "nan", hexadecimal and leading spaces.
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) {
    return std::nullopt;
  }
  const std::string terminated(text);
  char* stop = nullptr;
  const double number = std::strtod(terminated.c_str(), &stop);
  if (*stop != '\0' || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string format_float(double number) {
  std::string text = characters_of(number, std::chars_format::scientific);
  if (!std::isfinite(number)) return text;
  const size_t mark = text.find('e');
  const int64_t exponent = parse_integer(text.substr(mark + 1)).value_or(0);
  // These are the exponents for which Python writes no `e`.
  if (exponent >= -4 && exponent < 16) {
    text = characters_of(number, std::chars_format::fixed);
    return contains(text, ".") ? text : text + ".0";
  }
  // The shortest digits of a few powers of two, such as 2^-24, are not the correctly rounded ones.
  // Those numbers get one more digit. The text is part of test names, so it must stay as it is.
  const int decimals = contains(text, ".") ? static_cast<int>(mark - text.find('.')) - 1 : 0;
  if (characters_of(number, std::chars_format::scientific, decimals) == text) return text;
  return characters_of(number, std::chars_format::scientific, decimals + 1);
}

std::string format_number(double number) {
  std::string text = format_float(number);
  if (ends_with(text, ".0")) text.resize(text.size() - 2);
  return text;
}

std::string with_commas(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string count_of(uint64_t number, std::string_view singular, std::string_view plural) {
  if (number == 1) return cat("1 ", singular);
  return cat(with_commas(number), " ", plural.empty() ? cat(singular, "s") : cat(plural));
}

std::string format_amount(double count) {
  if (is_exact(count)) return with_commas(static_cast<uint64_t>(count));
  if (count >= kLargestCount) return "more than 1e300";
  return "about " + replace_all(characters_of(count, std::chars_format::scientific, 1), "+", "");
}

std::string amount_of(double count, std::string_view singular) {
  return cat(format_amount(count), " ", singular, count == 1 ? "" : "s");
}

}  // namespace gpu_sharding
