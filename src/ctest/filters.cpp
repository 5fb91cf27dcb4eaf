#include "ctest/filters.h"

#include <unordered_map>
#include <utility>

namespace gpu_sharding {
namespace {

/// Returns the plain text with which every match of the pattern begins. It may be empty. Only
/// characters that mean themselves in any dialect count, so this never decides against CTest.
std::string_view leading_text(std::string_view pattern) {
  if (contains(pattern, "|")) return {};
  strip_prefix(pattern, "^");
  size_t size = 0;
  while (size < pattern.size() && has_only_word_characters_or(pattern.substr(size, 1), "/=,:-"))
    ++size;
  const bool is_last_optional =
      size > 0 && size < pattern.size() && contains("*?{", pattern.substr(size, 1));
  return pattern.substr(0, is_last_optional ? size - 1 : size);
}

std::string key_of(const StandIn& stand_in) {
  return cat(stand_in.is_adopted ? "a" : "o", stand_in.name.size(), ":", stand_in.name,
             join(*stand_in.labels, ";"));
}

}  // namespace

Filters::Filters(const Invocation& invocation, Asker ask)
    : filtering_(invocation.filtering),
      may_go_by_position_(invocation.may_go_by_position),
      may_name_batch_(invocation.may_name_batch()),
      name_pattern_(invocation.name_pattern),
      ask_(std::move(ask)) {}

std::vector<bool> Filters::answer(const StandIns& stand_ins, Question::Scope scope) const {
  std::vector<bool> selected(stand_ins.size());
  if (stand_ins.empty()) return selected;
  for (const ListedTest& test : ask_({stand_ins, scope})) {
    if (test.stand_in.value_or(selected.size()) < selected.size())
      selected[test.stand_in.value_or(0)] = true;
  }
  return selected;
}

/// A million cases have only a few different lists of labels, and each is asked about once.
std::vector<bool> Filters::answer_by_labels(const StandIns& stand_ins) {
  std::unordered_map<const Strings*, const bool*> answers;
  StandIns fresh;
  for (const StandIn& stand_in : stand_ins) {
    const auto [answer, is_first] = answers.try_emplace(stand_in.labels);
    if (!is_first) continue;
    const auto [known, is_new] = known_labels_.try_emplace({*stand_in.labels, stand_in.is_adopted});
    answer->second = &known->second;
    if (is_new) fresh.push_back({"test", stand_in.labels, stand_in.is_adopted});
  }
  const std::vector<bool> news = answer(fresh, Question::Scope::EachAlone);
  for (size_t at = 0; at < fresh.size(); ++at)
    known_labels_[{*fresh[at].labels, fresh[at].is_adopted}] = news[at];
  std::vector<bool> selected;
  for (const StandIn& stand_in : stand_ins) selected.push_back(*answers.at(stand_in.labels));
  return selected;
}

std::vector<bool> Filters::let_through(const StandIns& stand_ins) {
  std::vector<bool> selected(stand_ins.size(), !narrow());
  if (!narrow()) return selected;
  if (!read_names()) return answer_by_labels(stand_ins);
  // Asking takes a second for 100,000 names, so those that lack what `-R` spells out are spared.
  const std::string needed(leading_text(name_pattern_.value_or("")));
  StandIns asked;
  std::vector<size_t> places;
  for (size_t at = 0; at < stand_ins.size(); ++at) {
    if (!contains(stand_ins[at].name, needed)) continue;
    if (const auto known = known_names_.find(key_of(stand_ins[at])); known != known_names_.end()) {
      selected[at] = known->second;
      continue;
    }
    asked.push_back(stand_ins[at]);
    places.push_back(at);
  }
  const std::vector<bool> answers = answer(asked, Question::Scope::EachAlone);
  for (size_t at = 0; at < asked.size(); ++at)
    selected[places[at]] = known_names_[key_of(asked[at])] = answers[at];
  return selected;
}

std::vector<bool> Filters::select(const StandIns& tests) {
  return read_positions() ? answer(tests, Question::Scope::InOrder) : let_through(tests);
}

bool Filters::select_another_test(const StandIns& tests) {
  const StandIns none;
  const std::vector<ListedTest> listed =
      ask_({read_names() ? tests : none, Question::Scope::WithOthers});
  return has_any(listed, [](const ListedTest& test) { return !test.stand_in && !test.disabled; });
}

bool Filters::may_select_below(const std::string& prefix, const Strings& labels) {
  const StandIns stand_ins = {{prefix + "a", &labels}, {prefix + "~", &labels}};
  if (!read_names()) return let_any_through(stand_ins);
  if (name_pattern_ && starts_with(*name_pattern_, "^")) {
    const std::string_view start = leading_text(*name_pattern_);
    if (!starts_with(prefix, start) && !starts_with(start, prefix)) return false;
    if (*name_pattern_ == cat("^", start, "$") && start.size() < prefix.size()) return false;
  }
  return has(answer(stand_ins, Question::Scope::AnyName), true);
}

}  // namespace gpu_sharding
