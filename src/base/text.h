#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/ranges.h"

// Nothing here depends on the locale.
namespace gpu_sharding {

using Strings = std::vector<std::string>;

/// Receives output piece by piece.
using Sink = std::function<void(std::string_view)>;

void append_to(std::string& text, std::string_view piece);
void append_number(std::string& text, int64_t number);

template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
void append_to(std::string& text, Integer number) {
  static_assert(!std::is_same_v<Integer, char> && !std::is_same_v<Integer, bool>);
  append_number(text, static_cast<int64_t>(number));
}

/// Concatenates strings and integers.
template <class... Pieces>
std::string cat(const Pieces&... pieces) {
  std::string text;
  (append_to(text, pieces), ...);
  return text;
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_word_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}
constexpr bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

/// Says whether `text` is one or more digits.
bool is_digits(std::string_view text);
bool is_identifier(std::string_view text);
/// Says whether `text` has only letters, digits, underscores and the characters of `extra`.
bool has_only_word_characters_or(std::string_view text, std::string_view extra);

bool starts_with(std::string_view text, std::string_view prefix);
bool ends_with(std::string_view text, std::string_view suffix);
bool contains(std::string_view text, std::string_view part);

/// Removes the affix if `text` has it, and says whether it did.
bool strip_prefix(std::string_view& text, std::string_view prefix);
bool strip_suffix(std::string_view& text, std::string_view suffix);

std::string_view trim(std::string_view text);
inline std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find('\n'));
}
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Splits at each separator, and keeps empty parts. Empty text has no parts.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);

/// Returns `text` in single quotes, for a message. Nothing is escaped.
std::string quote(std::string_view text);
/// Returns text that a terminal shows and does not obey. Newlines and tabs stay, and every other
/// control character (C0, DEL and C1) becomes an escape such as `\x1b` or `\u009b`.
std::string printable(std::string_view text);
/// Returns a line that a POSIX shell splits into exactly these words. The line is `printable`: it
/// gets control characters from `printf`.
std::string shell_line(const Strings& words);
/// Splits at spaces as a shell does, with quotes and backslashes but no expansion. Text that has a
/// `;` outside quotes is a CMake list, and is split only at semicolons. Throws if a quote is not
/// closed.
Strings split_words(const std::string& text);

}  // namespace gpu_sharding
