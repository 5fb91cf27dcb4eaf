#include "base/regex.h"

#include <regex.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace gpu_sharding {
namespace {

/// Estimates how much `regcomp` would expand a pattern, and refuses one that could fill the memory.
///
/// `regcomp` copies what is repeated, so nested repeats multiply: `(a{100}){100}` becomes 10,000
/// items. Here each character, set or parenthesis is one item. A repeat makes as many copies of the
/// preceding item or group as its upper bound says: `{n,}` makes n + 1, `+` makes two, and `*` and
/// `?` add none. `kMostAdded` limits the items that all repeats together add, so a long pattern
/// without repeats is never refused.
class RepeatBudget {
 public:
  /// Counts one item or parenthesis, which starts with the character `first`.
  void add(char first) {
    last_item_ = size_++;
    if (first == '(') open_groups_.push_back(last_item_);
    if (first == ')' && !open_groups_.empty()) {
      last_item_ = open_groups_.back();
      open_groups_.pop_back();
    }
  }

  /// Applies `*`, `+`, `?` or `{...}` to the last item or group. Throws if that exceeds the limit.
  void repeat(std::string_view spelling) {
    size_t times = 0;
    for (size_t at = 0; at < spelling.size() && times <= kMostAdded; ++at) {
      if (is_digit(spelling[at])) times = times * 10 + static_cast<size_t>(spelling[at] - '0');
      if (spelling[at] == ',' && !ends_with(spelling, ",}")) times = 0;
    }
    if (spelling == "+") times = 2;
    if (ends_with(spelling, ",}")) ++times;
    const size_t added = (size_ - last_item_) * (std::max<size_t>(times, 1) - 1);
    size_ += added;
    added_ += added;
    if (added_ > kMostAdded)
      throw Error("its repeats are too large", "write * for a large count, and nest fewer repeats");
  }

 private:
  static constexpr size_t kMostAdded = 2000;
  size_t size_ = 0;
  size_t added_ = 0;
  size_t last_item_ = 0;  ///< The value of `size_` before the last item or group began.
  std::vector<size_t> open_groups_;
};

/// Rewrites a pattern in the spelling that `regcomp` takes.
class PosixSpelling {
 public:
  explicit PosixSpelling(std::string_view pattern) : rest_(pattern) {}

  std::string translate() {
    std::string out;
    RepeatBudget budget;
    while (!rest_.empty()) {
      if (at_repeat()) {
        const std::string spelling = repeat();
        budget.repeat(spelling);
        out += spelling;
      } else {
        budget.add(rest_.front());
        out += item();
      }
    }
    return out;
  }

 private:
  bool at_repeat() const { return !rest_.empty() && contains("*+?{", rest_.substr(0, 1)); }

  std::string repeat() {
    std::string out(1, take());
    while (out.front() == '{' && out.back() != '}' && !rest_.empty()) out += take();
    // Laziness changes where a match ends, never whether there is one.
    strip_prefix(rest_, "?");
    if (at_repeat()) throw Error("a repeat follows a repeat");
    return out;
  }

  std::string item() {
    if (strip_prefix(rest_, "(?:")) return "(";
    if (starts_with(rest_, "(?")) throw Error("(?...) groups other than (?:...) are unsupported");
    const char c = take();
    if (c == '\\') return escape();
    if (c == '[') return character_set();
    return {c};
  }

  char take() {
    if (rest_.empty()) throw Error("it ends inside [...] or after a backslash");
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  static char escaped_character(char c) {
    if (c == 'n') return '\n';
    if (c == 'r') return '\r';
    if (c == 't') return '\t';
    if (is_letter(c) || is_digit(c)) throw Error(cat("\\", std::string(1, c), " is unsupported"));
    return c;
  }

  std::string escape() {
    const char c = take();
    if (c == 'd') return "[0-9]";
    if (c == 'D') return "[^0-9]";
    if (contains("wWsSbB.[]()*+?{}|^$\\", {&c, 1})) return {'\\', c};
    return {escaped_character(c)};
  }

  /// Translates a `[...]` set. POSIX sets have no escapes, so an escaped character x is written as
  /// the collating symbol `[.x.]`.
  std::string character_set() {
    std::string out = strip_prefix(rest_, "^") ? "[^" : "[";
    if (strip_prefix(rest_, "]")) out += ']';
    while (!strip_prefix(rest_, "]")) {
      if (starts_with(rest_, "[:") && contains(rest_, ":]")) {
        while (!ends_with(out += take(), ":]")) {
        }
      } else if (strip_prefix(rest_, "\\d")) {
        out += "0-9";
      } else if (strip_prefix(rest_, "\\w")) {
        out += "[:alnum:]_";
      } else if (strip_prefix(rest_, "\\s")) {
        out += "[:space:]";
      } else if (strip_prefix(rest_, "\\") || starts_with(rest_, "[")) {
        out += {'[', '.', escaped_character(take()), '.', ']'};
      } else {
        out += take();
      }
    }
    return out + "]";
  }

  std::string_view rest_;
};

}  // namespace

struct Regex::Compiled {
  explicit Compiled(const std::string& posix) {
    const int status = regcomp(&regex, posix.c_str(), REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
    if (status == 0) return;
    std::array<char, 128> reason{};
    regerror(status, &regex, reason.data(), reason.size());
    throw Error(reason.data());
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { regfree(&regex); }

  regex_t regex{};
};

Regex::Regex(std::string_view pattern) {
  try {
    compiled_ = std::make_shared<Compiled>(PosixSpelling(pattern).translate());
  } catch (const Error& error) {
    throw Error(cat("bad regular expression ", quote(pattern), ": ", error.message),
                error.hint.empty()
                    ? "put a backslash before any of .[]()*+?{}|^$ that stands for itself"
                    : error.hint);
  }
}

bool Regex::search(std::string_view text) const {
  if (text.size() >= INT_MAX) throw Error("cannot search more than 2 GiB of text");
  // regexec stops at a NUL byte, which would hide the rest of a program's output.
  std::string terminated(text);
  std::replace(terminated.begin(), terminated.end(), '\0', '\x01');
  const int status = regexec(&compiled_->regex, terminated.c_str(), 0, nullptr, 0);
  if (status != 0 && status != REG_NOMATCH) throw Error("out of memory in a regular expression");
  return status == 0;
}

}  // namespace gpu_sharding
