#include "ctest/filters.h"

#include "base/error.h"

namespace gpu_sharding {
namespace {

/// Returns nothing unless CMake's regular expressions and ours are certain to read the pattern
/// alike.
std::optional<Regex> same_regex(const std::string& pattern) {
  for (size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view rest = std::string_view(pattern).substr(at);
    const bool repeats_twice = rest.size() > 1 && contains("*+?(|", rest.substr(0, 1)) &&
                               contains("*+?", rest.substr(1, 1));
    if (repeats_twice || rest[0] == '{' || rest[0] == '}') return std::nullopt;
    if (rest[0] != '\\') continue;
    if (contains(pattern, "[") || is_word_character(pattern[++at])) return std::nullopt;
  }
  if (pattern.empty() || contains(pattern, "[:")) return std::nullopt;
  try {
    return Regex(pattern);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool any_finds(const std::vector<Regex>& regexes, const std::string& label) {
  return std::any_of(regexes.begin(), regexes.end(),
                     [&](const Regex& regex) { return regex.search(label); });
}

}  // namespace

bool Filters::add(Kind kind, const std::string& pattern) {
  const auto regex = same_regex(pattern);
  if (!regex) return false;
  // As in CTest, patterns for labels add up, and a later pattern for names replaces an earlier one.
  switch (kind) {
    case Kind::Label: labels_.push_back(*regex); break;
    case Kind::ExcludedLabel: excluded_labels_.push_back(*regex); break;
    case Kind::Name: name_ = regex; break;
    case Kind::ExcludedName: excluded_name_ = regex; break;
  }
  return true;
}

bool Filters::matches_labels(const Strings& labels) const {
  const auto each_finds_a_label = [&](const std::vector<Regex>& regexes) {
    return std::all_of(regexes.begin(), regexes.end(), [&](const Regex& regex) {
      return std::any_of(labels.begin(), labels.end(),
                         [&](const std::string& label) { return regex.search(label); });
    });
  };
  return each_finds_a_label(labels_) &&
         (excluded_labels_.empty() || !each_finds_a_label(excluded_labels_));
}

bool Filters::matches_name(const std::string& name) const {
  return (!name_ || name_->search(name)) && (!excluded_name_ || !excluded_name_->search(name));
}

bool Filters::asks_for_label(const std::string& label) const {
  return any_finds(labels_, label);
}

bool Filters::depends_on_label(const std::string& label) const {
  return any_finds(labels_, label) || any_finds(excluded_labels_, label);
}

}  // namespace gpu_sharding
