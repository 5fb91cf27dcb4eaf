#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace gpu_sharding {

/// A POSIX extended regular expression that also takes `\d \D \w \W \s \S \b \n \t`, `(?:...)` and
/// lazy repeats. `^` and `$` match at each line, and `.` matches no newline. The C library runs it,
/// because `std::regex` overflows the stack on long text.
class Regex {
 public:
  /// Throws if the pattern is malformed, or uses a construct that would mean something else here.
  explicit Regex(std::string_view pattern);

  /// Says whether the pattern matches anywhere in `text`.
  bool search(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace gpu_sharding
