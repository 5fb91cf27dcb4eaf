#include "keys/named_paths.h"

namespace gpu_sharding {
namespace {

/// Returns the words that a shell would see, without their quotes. Any text will do.
Strings shell_words(std::string_view text) {
  Strings words(1);
  char open_quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && open_quote != '\'' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (open_quote == 0 ? c == '\'' || c == '"' : c == open_quote) {
      open_quote = open_quote == 0 ? c : '\0';
    } else if (open_quote == 0 && contains(" \t\n;<>|&()`", text.substr(at, 1))) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

void add_path(std::set<std::string>& paths, std::string_view path) {
  constexpr size_t kLongestPath = 4096;
  if (path.size() > kLongestPath || starts_with(path, "--") ||
      path.find_first_not_of('/') == std::string_view::npos)
    return;
  paths.emplace(path);
  const size_t wildcard = path.find_first_of("*?[");
  if (wildcard == std::string_view::npos) return;
  const size_t slash = path.rfind('/', wildcard);
  if (slash != std::string_view::npos) add_path(paths, path.substr(0, slash));
}

void add_parts(std::set<std::string>& paths, std::string_view word) {
  for (const char* separators : {"", ",:;", "=,:;@ \t\n'\"<>|&()"}) {
    for (size_t begin = 0, end = 0; end < word.size(); begin = end + 1) {
      end = std::min(word.find_first_of(separators, begin), word.size());
      const std::string_view part = word.substr(begin, end - begin);
      add_path(paths, part);
      add_path(paths, part.substr(part.find_first_of("=@") + 1));
      if (part.size() > 2 && part[0] == '-' && is_letter(part[1])) add_path(paths, part.substr(2));
    }
  }
}

}  // namespace

std::set<std::string> possible_paths(std::string_view word) {
  std::set<std::string> paths;
  add_parts(paths, word);
  for (const std::string& own : shell_words(word)) {
    if (own != word) add_parts(paths, own);
  }
  return paths;
}

}  // namespace gpu_sharding
