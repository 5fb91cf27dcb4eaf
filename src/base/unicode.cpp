#include "base/unicode.h"

#include <utf8/checked.h>

namespace gpu_sharding {
namespace {

/// An odd byte at the end is dropped.
std::u16string utf16_units(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    const unsigned high = static_cast<unsigned char>(bytes[big_endian ? 0 : 1]);
    const unsigned low = static_cast<unsigned char>(bytes[big_endian ? 1 : 0]);
    units += static_cast<char16_t>(high << 8U | low);
  }
  return units;
}

/// Converts line by line. A line with half a surrogate pair is cut there, and ends in a byte that
/// is not UTF-8. The caller can then name the bad line, and still has all the others.
std::string utf8_from_utf16(std::u16string_view units) {
  std::string text;
  for (;;) {
    const std::u16string_view line = units.substr(0, units.find(u'\n'));
    try {
      utf8::utf16to8(line.begin(), line.end(), std::back_inserter(text));
    } catch (const utf8::exception&) {
      text += '\xff';
    }
    if (line.size() == units.size()) return text;
    text += '\n';
    units.remove_prefix(line.size() + 1);
  }
}

/// Returns the ASCII character that this one stands for in a number, or else the character itself.
uint32_t ascii_twin(uint32_t code) {
  if (code >= 0xff01 && code <= 0xff5e) return code - 0xff01 + '!';  // The full-width forms.
  if (code == 0x3000) return ' ';
  if (code == 0x2212) return '-';
  if (code == 0x066b) return '.';
  // These are the zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits.
  for (const uint32_t zero : {0x0660U, 0x06f0U, 0x0966U, 0x09e6U, 0x0e50U}) {
    if (code >= zero && code <= zero + 9) return code - zero + '0';
  }
  return code;
}

}  // namespace

size_t find_invalid_utf8(std::string_view text) {
  const auto at = static_cast<size_t>(utf8::find_invalid(text.begin(), text.end()) - text.begin());
  return at == text.size() ? std::string_view::npos : at;
}

std::string repaired_utf8(std::string_view text) {
  // utf8::replace_invalid would write one mark for a whole sequence of bad bytes.
  std::string result;
  for (size_t at = 0; (at = find_invalid_utf8(text)) != std::string_view::npos;
       text.remove_prefix(at + 1)) {
    result.append(text.substr(0, at)).append("?");
  }
  return result.append(text);
}

std::optional<std::string> number_in_disguise(std::string_view text) {
  if (find_invalid_utf8(text) != std::string_view::npos) return std::nullopt;
  std::string ascii;
  for (std::string_view::const_iterator at = text.begin(); at != text.end();) {
    const uint32_t code = ascii_twin(utf8::next(at, text.end()));
    if (code > 0x7f || !has(std::string_view("0123456789+-.,eE() "), static_cast<char>(code)))
      return std::nullopt;
    ascii += static_cast<char>(code);
  }
  if (ascii == text || !has_any(ascii, is_digit)) return std::nullopt;
  return ascii;
}

std::string decode_by_byte_order_mark(std::string_view bytes) {
  if (strip_prefix(bytes, "\xfe\xff")) return utf8_from_utf16(utf16_units(bytes, true));
  if (strip_prefix(bytes, "\xff\xfe")) return utf8_from_utf16(utf16_units(bytes, false));
  strip_prefix(bytes, "\xef\xbb\xbf");
  return std::string(bytes);
}

}  // namespace gpu_sharding
