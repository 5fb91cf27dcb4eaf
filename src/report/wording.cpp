#include "report/wording.h"

#include <cmath>

#include "base/number.h"
#include "base/unicode.h"

namespace gpu_sharding {

std::string format_duration(double seconds) {
  const auto in = [&](double unit, const char* name) {
    const double amount = seconds / unit;
    return cat(format_number(amount < 10 ? std::round(amount * 10) / 10 : std::round(amount)), " ",
               name);
  };
  if (seconds >= 2 * 3600) return in(3600, "h");
  return seconds >= 120 ? in(60, "min") : in(1, "s");
}

std::string without_colours(std::string_view output) {
  std::string text;
  for (size_t at = 0; (at = output.find("\x1b[")) != std::string_view::npos;) {
    text += output.substr(0, at);
    const size_t last = std::min(output.find_first_not_of("0123456789;:?", at + 2), output.size());
    output.remove_prefix(last < output.size() && is_letter(output[last]) ? last + 1 : last);
  }
  return text.append(output);
}

std::string clipped(std::string_view text, size_t most) {
  if (text.size() <= most) return repaired_utf8(text);
  while (most > 0 && continues_character(text[most])) --most;
  return repaired_utf8(text.substr(0, most)) + "...";
}

Strings shortened(Strings items, size_t most) {
  if (items.size() > most + 1) {
    items[most] = cat("and ", with_commas(items.size() - most), " more");
    items.resize(most + 1);
  }
  return items;
}

std::string indented(const Strings& items, size_t spaces) {
  std::string text;
  for (const std::string& item : items) text += cat(std::string(spaces, ' '), item, "\n");
  return text;
}

}  // namespace gpu_sharding
