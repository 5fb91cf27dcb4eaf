#include "base/text.h"

#include <utility>

#include "base/error.h"
#include "base/unicode.h"

namespace gpu_sharding {
namespace {

/// Returns the size of the UTF-8 character that `text` starts with, or 1 if it starts with none.
size_t first_character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0xc2 || lead > 0xf4) return 1;
  const size_t size = size_t{2} + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  const std::string_view rest = text.substr(1, size - 1);
  const bool whole = rest.size() == size - 1 && has_only(rest, continues_character);
  return whole ? size : 1;
}

/// A C1 control counts both in UTF-8 and as a lone byte, which an 8-bit terminal obeys.
bool is_terminal_control(std::string_view character) {
  if (character.size() > 1 && !strip_prefix(character, "\xc2")) return false;
  const auto code = static_cast<unsigned char>(character[0]);
  return (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code <= 0x9f);
}

/// Returns `text` with the result of `escape` in place of each control character.
std::string escape_controls(std::string_view text, std::string (*escape)(std::string_view)) {
  std::string result;
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    if (text[at] >= ' ' && text[at] <= '~') {
      ++at;
      continue;
    }
    const std::string_view character = text.substr(at, first_character_size(text.substr(at)));
    if (is_terminal_control(character)) {
      result.append(text.substr(copied, at - copied)).append(escape(character));
      copied = at + character.size();
    }
    at += character.size();
  }
  return result.append(text.substr(copied));
}

std::string visible_escape(std::string_view control) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto code = static_cast<unsigned char>(control.back());
  return cat(control.size() == 1 ? "\\x" : "\\u00", kDigits.substr(code / 16, 1),
             kDigits.substr(code % 16, 1));
}

/// Returns what stands for the character within single quotes. `$'...'` would be shorter, but dash
/// lacks it.
std::string printf_escape(std::string_view control) {
  std::string octal;
  for (const char byte : control) {
    const auto code = static_cast<unsigned char>(byte);
    octal += cat("\\", code / 64, code / 8 % 8, code % 8);
  }
  return cat("'\"$(printf '", octal, "')\"'");
}

}  // namespace

void append_to(std::string& text, std::string_view piece) {
  text += piece;
}

void append_number(std::string& text, int64_t number) {
  text += std::to_string(number);
}

bool is_digits(std::string_view text) {
  return !text.empty() && has_only(text, is_digit);
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && has_only_word_characters_or(text, "");
}

bool has_only_word_characters_or(std::string_view text, std::string_view extra) {
  return has_only(text, [&](char c) { return is_word_character(c) || has(extra, c); });
}

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!starts_with(text, prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (!ends_with(text, suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  if (text.empty()) return parts;
  for (size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i > 0 ? separator : "").append(parts[i]);
  return result;
}

std::string quote(std::string_view text) {
  return cat("'", text, "'");
}

std::string printable(std::string_view text) {
  return escape_controls(text, visible_escape);
}

std::string shell_line(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) {
    const bool safe = !word.empty() && has_only_word_characters_or(word, "./=,:+-@%");
    quoted.push_back(safe ? word
                          : quote(escape_controls(replace_all(word, "'", "'\\''"), printf_escape)));
  }
  return join(quoted, " ");
}

Strings split_words(const std::string& text) {
  Strings words;
  std::optional<std::string> word;
  char open_quote = '\0';
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (open_quote == '\0' && c == ';') return split(text, ';');
    if (open_quote == '\0' && is_space(c)) {
      if (word) words.push_back(*std::exchange(word, std::nullopt));
      continue;
    }
    if (!word) word = "";
    if (c == '\\' && open_quote != '\'' && at + 1 < text.size()) {
      *word += text[++at];
    } else if (c == open_quote || (open_quote == '\0' && (c == '\'' || c == '"'))) {
      open_quote = c == open_quote ? '\0' : c;
    } else {
      *word += c;
    }
  }
  if (open_quote != '\0') throw Error("a quote is not closed");
  if (word) words.push_back(*word);
  return words;
}

}  // namespace gpu_sharding
