#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace gpu_sharding {
namespace regex {
class Automaton;
}

/// A regular expression over bytes. A search takes time in proportion to the text, whatever the
/// pattern is.
class Regex {
 public:
  enum class Dialect {
    /// POSIX extended, with `\d \D \w \W \s \S \b \B \n \r \t`, `(?:...)` and lazy repeats. `^` and
    /// `$` match at each line, and `.` matches no newline.
    Extended,
    /// As CTest reads a pattern. `^` and `$` match only at the ends of the text, and `.` matches a
    /// newline. There are no classes or counted repeats, and a backslash only quotes. CTest's limit
    /// on the number of groups depends on its version, and is not applied.
    CTest,
  };

  /// Throws if the pattern is malformed or beyond a limit, or uses a construct that would mean
  /// something else here.
  explicit Regex(std::string_view pattern, Dialect dialect = Dialect::Extended);

  /// Says whether the constructor would accept the pattern.
  static bool is_valid(std::string_view pattern, Dialect dialect);

  /// Says whether the pattern matches anywhere in `text`.
  bool search(std::string_view text) const;

 private:
  friend class RegexSearch;
  std::shared_ptr<regex::Automaton> automaton_;
};

/// A search through text that comes piece by piece. Its memory does not grow with the text.
class RegexSearch {
 public:
  explicit RegexSearch(const Regex& regex);
  RegexSearch(RegexSearch&& other) noexcept;
  RegexSearch& operator=(RegexSearch&& other) noexcept;
  ~RegexSearch();

  void add(std::string_view piece);
  /// Says whether the pattern matches anywhere in the text, if that ends here.
  bool found() const;
  /// Forgets the text so far.
  void restart();

 private:
  std::unique_ptr<regex::Automaton> automaton_;
};

}  // namespace gpu_sharding
