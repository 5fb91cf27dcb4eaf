#include "report/diagnostic.h"

#include <set>

#include "base/unicode.h"
#include "report/locate.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kIndent = "    ";

size_t width_of(std::string_view text) {
  return text.size() - count_where(text, continues_character);
}

/// Returns the line of the excerpt in which its span begins, cut to `kContext` bytes on each side.
/// A line with the caret follows, without a newline.
std::string format_excerpt(const Excerpt& excerpt) {
  constexpr size_t kContext = 80;
  const std::string text = replace_all(excerpt.text, "\t", " ");
  const size_t begin = std::min(excerpt.span.begin, text.size());
  std::string before = text.substr(0, begin);
  before.erase(0, before.rfind('\n') + 1);
  std::string after = text.substr(begin, text.find('\n', begin) - begin);
  if (before.size() > kContext) before = "..." + before.substr(before.size() - kContext);
  if (after.size() > kContext) after = after.substr(0, kContext) + "...";
  const size_t marked = width_of(printable(after.substr(0, excerpt.span.end - begin)));
  before = printable(before);
  return cat(kIndent, before, printable(after), "\n", kIndent, std::string(width_of(before), ' '),
             "^", std::string(std::max<size_t>(marked, 1) - 1, '~'));
}

std::string format_one(const Error& error, Style style) {
  const Call* call = error.place.call.get();
  std::string text = call == nullptr ? "gpu-sharding: "
                                     : cat(file_and_line(*call), ": gpu_sharding_", call->command,
                                           "(", error.place.subject, "): ");
  text = cat(style.bad(printable(text)), printable(error.message), "\n");
  const std::string hint = printable(error.hint);
  if (error.excerpt)
    return cat(text, format_excerpt(*error.excerpt), hint.empty() ? "" : " ", hint, "\n");
  return hint.empty() ? text : cat(text, kIndent, hint, "\n");
}

}  // namespace

std::string format_errors(const std::vector<Error>& errors, Style style) {
  constexpr size_t kMostShown = 20;
  std::string text;
  std::set<std::pair<const Call*, std::string>> seen;
  for (const Error& error : errors) {
    const bool is_new = seen.emplace(error.place.call.get(), error.message).second;
    if (is_new && seen.size() <= kMostShown) text += format_one(error, style);
  }
  if (seen.size() > kMostShown) text += cat("... and ", seen.size() - kMostShown, " more\n");
  return text;
}

std::string format_error(const Error& error, Style style) {
  std::vector<Error> errors = error.others;
  errors.insert(errors.begin(), error);
  return format_errors(errors, style);
}

}  // namespace gpu_sharding
