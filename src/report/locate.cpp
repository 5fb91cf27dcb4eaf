#include "report/locate.h"

#include <map>

#include "os/files.h"

namespace gpu_sharding {
namespace {

struct WrittenCall {
  std::string command;
  size_t line = 0;
  Strings arguments;
};

/// Reads just enough of CMake's syntax to tell commands from comments and strings.
class CMakeScanner {
 public:
  explicit CMakeScanner(std::string_view source) : rest_(source) {}

  std::vector<WrittenCall> calls() {
    std::vector<WrittenCall> found;
    std::string word;
    size_t word_line = 0;
    size_t depth = 0;
    while (skip_blanks()) {
      if (strip_prefix(rest_, "(")) {
        if (depth++ == 0) found.push_back({lower(word), word_line, {}});
      } else if (strip_prefix(rest_, ")")) {
        if (depth > 0) --depth;
      } else {
        word_line = line_;
        word = argument();
        if (depth > 0) found.back().arguments.push_back(word);
      }
    }
    return found;
  }

 private:
  std::string take(size_t size) {
    std::string taken(rest_.substr(0, size));
    line_ += static_cast<size_t>(std::count(taken.begin(), taken.end(), '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip_blanks() {
    while (!rest_.empty() && (is_space(rest_[0]) || rest_[0] == '#')) {
      if (take(1) == "#" && !bracketed()) take(rest_.find('\n'));
    }
    return !rest_.empty();
  }

  std::optional<std::string> bracketed() {
    const size_t second = rest_.find_first_not_of('=', 1);
    if (!starts_with(rest_, "[") || second >= rest_.size() || rest_[second] != '[') return {};
    const std::string closing = replace_all(take(second + 1), "[", "]");
    std::string content = take(rest_.find(closing));
    take(closing.size());
    return content;
  }

  std::string argument() {
    if (auto content = bracketed()) return *content;
    const bool quoted = strip_prefix(rest_, "\"");
    const std::string_view enders = quoted ? "\"" : "()#\" \t\r\n\v\f";
    std::string text;
    while (!rest_.empty() && !has(enders, rest_[0])) text += take(rest_[0] == '\\' ? 2 : 1);
    if (quoted) take(1);
    return text;
  }

  std::string_view rest_;
  size_t line_ = 1;
};

/// Scores how well a command in the file fits the recorded call, where 0 means not at all.
///
/// The score counts the written arguments whose literal part is among the call's arguments. The
/// call's own command must have no other literal argument, and then gets `kSameCommand` on top,
/// which is large enough to beat any count. Another command may be the user's wrapper around the
/// call, unless it is one of ours or a common command of CMake's.
size_t match_score(const WrittenCall& written, const Call& call) {
  size_t shared = 0;
  std::string_view command = written.command;
  const bool is_ours = strip_prefix(command, "gpu_sharding_");
  if (is_ours && command != call.command) return 0;
  for (const std::string& argument : written.arguments) {
    // Only the part before a variable, a list separator or an escape arrives as it is written.
    const auto start = std::string_view(argument).substr(0, argument.find_first_of("$;\\\r"));
    if (start.empty()) continue;
    const bool found = has_any(call.arguments, [&](const auto& a) {
      return start == argument ? a == start : starts_with(a, start);
    });
    if (is_ours && !found) return 0;
    if (found) ++shared;
  }
  constexpr size_t kSameCommand = size_t{1} << 20U;
  if (is_ours) return kSameCommand + shared;
  const Strings cannot_be_wrappers = {"set",     "foreach",        "if",          "list",
                                      "project", "add_executable", "add_library", "function"};
  const bool may_be_wrapper =
      !starts_with(written.command, "target_") && !has(cannot_be_wrappers, written.command);
  return may_be_wrapper ? shared : 0;
}

std::vector<WrittenCall> calls_in(std::string_view source) {
  strip_prefix(source, "\xef\xbb\xbf");
  return CMakeScanner(source).calls();
}

// CMake does not tell a function its caller's line, so this is a best-match search over the file's
// commands. If several lines fit equally well, the n-th of identical calls gets the n-th line.
std::optional<size_t> best_line(const std::vector<WrittenCall>& calls, const Call& call) {
  size_t best = 1;
  std::vector<size_t> lines;
  for (const WrittenCall& written : calls) {
    const size_t score = match_score(written, call);
    if (score > best) lines.clear();
    if (score >= best) lines.push_back(written.line);
    best = std::max(best, score);
  }
  if (lines.empty()) return std::nullopt;
  return lines[std::min(call.identical_calls_before, lines.size() - 1)];
}

}  // namespace

std::optional<size_t> find_line(std::string_view source, const Call& call) {
  return best_line(calls_in(source), call);
}

LineFinder make_line_finder() {
  const auto files = std::make_shared<std::map<std::string, std::vector<WrittenCall>>>();
  return [files](const Call& call) {
    const auto [file, is_new] = files->try_emplace(call.file);
    if (is_new) file->second = calls_in(os::read_file_if_readable(call.file).value_or(""));
    return best_line(file->second, call);
  };
}

std::string file_and_line(const Call& call) {
  const auto line = find_line(os::read_file_if_readable(call.file).value_or(""), call);
  return line ? cat(call.shown_file, ":", *line) : call.shown_file;
}

}  // namespace gpu_sharding
