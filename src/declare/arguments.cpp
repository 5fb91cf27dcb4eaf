#include "declare/arguments.h"

#include "base/suggest.h"
#include "declare/properties.h"

namespace gpu_sharding {
namespace {

const Keyword* find_keyword(const Keywords& keywords, std::string_view word) {
  for (const Keyword& keyword : keywords) {
    if (keyword.name == word) return &keyword;
  }
  return nullptr;
}

Strings names_of(const Keywords& keywords) {
  Strings names;
  for (const Keyword& keyword : keywords) names.emplace_back(keyword.name);
  return names;
}

bool looks_like_keyword(std::string_view word) {
  return word.size() >= 3 && word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == word.npos;
}

/// Returns the keyword that `word` misspells, if any. A wrong guess here refuses good input, so it
/// is stricter than `closest`: the word must have four or more capitals or underscores, and be one
/// edit away, or two if it has eight characters or more.
std::optional<std::string> near_keyword(std::string_view word, const Keywords& keywords) {
  if (!looks_like_keyword(word) || word.size() < 4) return std::nullopt;
  if (find_keyword(keywords, word) != nullptr) return std::nullopt;
  Strings names;
  for (const Keyword& keyword : keywords) {
    if (!keyword.is_late) names.emplace_back(keyword.name);
  }
  auto guess = closest(word, names);
  if (guess && edit_distance(word, *guess) <= (word.size() >= 8 ? 2U : 1U)) return guess;
  return std::nullopt;
}

}  // namespace

Arguments::Arguments(const Declaration& declaration, Positionals positionals,
                     const Keywords& keywords)
    : declaration_(&declaration), command_(command_of(declaration)) {
  const Strings& words = declaration.call->arguments;
  size_t at = 0;
  for (; at < std::min(words.size(), positionals.most); ++at) {
    const bool optional = at >= positionals.least;
    const Keyword* keyword = find_keyword(keywords, words[at]);
    if ((keyword != nullptr && !keyword->is_late) ||
        (optional && near_keyword(words[at], keywords)))
      break;
    positionals_.push_back(words[at]);
  }
  if (at < positionals.least) {
    throw Error(place(), cat("the first arguments must be ", positionals.description));
  }
  while (at < words.size()) {
    const Keyword* keyword = find_keyword(keywords, words[at]);
    if (keyword == nullptr) refuse_stray(words[at], keywords);
    at = read_values(*keyword, at + 1, keywords);
  }
}

/// Says whether the word at `at` is a keyword, and so ends the values that began at `first`.
bool Arguments::ends_values(const Keyword& within, size_t first, size_t at,
                            const Keywords& keywords) {
  const Strings& words = declaration_->call->arguments;
  const Keyword* keyword = find_keyword(keywords, words[at]);
  if (keyword == nullptr || !keyword->is_late) return keyword != nullptr;
  if (within.takes == Keyword::Takes::One) return false;
  // A late keyword is a valid value of these in no release, so here it must be the keyword.
  if (within.is_late || within.name == "ARCH" || within.name == "ENVIRONMENT") return true;
  // In `PER`, the word is taken for a parameter's name if it is the first value or the last.
  if (within.name == "PER")
    return at > first && at + 1 < words.size() && find_keyword(keywords, words[at + 1]) == nullptr;
  if (command_ == Command::Defaults) return at > first && at + 1 < words.size();
  const bool is_argument = within.name == "COMMAND" || within.name == "EXTRA_ARGS";
  warnings_.emplace_back(
      place(within.name),
      cat(keyword->name, " is taken as a value of ", within.name, ", and not as the option"),
      cat("for the option, write ", keyword->name, " before ", within.name, "; ",
          is_argument ? cat("for an argument, write {'", keyword->name, "'}")
                      : cat("for a value, write $<1:", keyword->name, ">")));
  return false;
}

size_t Arguments::read_values(const Keyword& keyword, size_t at, const Keywords& keywords) {
  using Takes = Keyword::Takes;
  const Strings& words = declaration_->call->arguments;
  if (has(keyword.name) && (keyword.takes == Takes::One || keyword.name == "COMMAND")) {
    throw Error(place(), cat(keyword.name, " is given twice"));
  }
  std::vector<size_t>& values = found_[keyword.name];
  if (keyword.takes == Takes::Nothing) return at;
  if (keyword.takes == Takes::Pairs) return read_pairs(keyword, at, keywords);

  const size_t first = at;
  const size_t end = keyword.takes == Takes::One ? std::min(at + 1, words.size()) : words.size();
  for (; at < end && (keyword.takes == Takes::Rest || !ends_values(keyword, first, at, keywords));
       ++at) {
    const bool guarded = keyword.takes == Takes::Words || keyword.takes == Takes::Many ||
                         keyword.takes == Takes::Any;
    if (guarded && at > first) refuse_near_keyword(words[at], keyword, keywords);
    values.push_back(at);
  }
  if (at == first && keyword.takes != Takes::Any) {
    throw Error(place(), cat(keyword.name, " needs a value"),
                "if a variable should give one, it is empty or not set");
  }
  return at;
}

size_t Arguments::read_pairs(const Keyword& keyword, size_t at, const Keywords& keywords) {
  const Strings& words = declaration_->call->arguments;
  for (const size_t first = at; at < words.size(); at += 2) {
    if (!is_ctest_property(words[at]) && ends_values(keyword, first, at, keywords)) break;
    const Keyword* option =
        is_ctest_property(words[at]) ? find_keyword(keywords, words[at]) : nullptr;
    if (at + 1 == words.size()) {
      throw Error(place(keyword.name), cat(quote(words[at]), " has no value"),
                  "give a name and one value for each property, and quote a list");
    }
    if (option != nullptr && option->name != "ENVIRONMENT") {
      found_[option->name].push_back(at + 1);
    } else {
      if (option == nullptr) refuse_near_keyword(words[at], keyword, keywords);
      found_[keyword.name].insert(found_[keyword.name].end(), {at, at + 1});
    }
  }
  return at;
}

void Arguments::refuse_near_keyword(const std::string& word, const Keyword& within,
                                    const Keywords& keywords) const {
  if (!looks_like_keyword(word)) return;
  std::string hint;
  if (const auto guess = near_keyword(word, keywords)) {
    hint = cat("did you mean ", quote(*guess), "?");
  } else if (within.takes == Keyword::Takes::Words) {
    hint = misplaced_keyword_hint(word);
  }
  if (hint.empty()) return;
  if (within.name == "COMMAND") hint += cat(" To pass it to the program, write {'", word, "'}");
  throw Error(place(), cat("unknown keyword ", quote(word)), hint);
}

void Arguments::refuse_stray(const std::string& word, const Keywords& keywords) const {
  const std::string hint = suggest(word, names_of(keywords), "the keywords are");
  if (looks_like_keyword(word) || find_keyword(keywords, upper(word))) {
    throw Error(place(), cat("unknown keyword ", quote(word)), hint);
  }
  throw Error(place(), cat("unexpected argument ", quote(word)),
              cat("an expression or a reason is one argument, so put it in double quotes; ", hint));
}

std::optional<std::string> Arguments::one(std::string_view keyword) const {
  const Strings values = all(keyword);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

Strings Arguments::all(std::string_view keyword) const {
  Strings values;
  if (!has(keyword)) return values;
  for (const size_t at : found_.at(keyword)) values.push_back(declaration_->call->arguments[at]);
  return values;
}

Strings Arguments::all_evaluated(std::string_view keyword) const {
  Strings values;
  if (!has(keyword)) return values;
  for (const size_t at : found_.at(keyword)) values.push_back(declaration_->value_of(at));
  return values;
}

void Arguments::require_one_of(const Strings& keywords) const {
  Strings given;
  for (const std::string& keyword : keywords) {
    if (has(keyword)) given.push_back(keyword);
  }
  if (given.empty()) throw Error(place(), cat(join(keywords, " or "), " is missing"));
  if (given.size() > 1) throw Error(place(), cat(join(given, " and "), " exclude each other"));
}

Place Arguments::place(std::string_view keyword) const {
  constexpr size_t kMostShown = 4;
  Strings subject = has("NAME") ? all("NAME") : positionals_;
  subject.resize(std::min(subject.size(), kMostShown));
  if (!keyword.empty()) subject.emplace_back(keyword);
  return {declaration_->call, join(subject, " ")};
}

}  // namespace gpu_sharding
