#include "base/regex.h"

#include "base/error.h"
#include "base/regex/automaton.h"
#include "base/regex/parse.h"

namespace gpu_sharding {

Regex::Regex(std::string_view pattern, Dialect dialect) {
  constexpr size_t kMostShown = 200;
  try {
    automaton_ = std::make_shared<regex::Automaton>(
        std::make_shared<const regex::Program>(regex::parse(pattern, dialect)));
  } catch (const Error& error) {
    const std::string shown =
        cat(pattern.substr(0, kMostShown), pattern.size() > kMostShown ? "..." : "");
    throw Error(cat("bad regular expression ", quote(shown), ": ", error.message),
                error.hint.empty()
                    ? "put a backslash before any of .[]()*+?{}|^$ that stands for itself"
                    : error.hint);
  }
}

bool Regex::is_valid(std::string_view pattern, Dialect dialect) {
  try {
    [[maybe_unused]] const Regex compiled(pattern, dialect);
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool Regex::search(std::string_view text) const {
  automaton_->restart();
  automaton_->read(text);
  return automaton_->has_match();
}

RegexSearch::RegexSearch(const Regex& regex)
    : automaton_(std::make_unique<regex::Automaton>(regex.automaton_->program())) {}
RegexSearch::RegexSearch(RegexSearch&& other) noexcept = default;
RegexSearch& RegexSearch::operator=(RegexSearch&& other) noexcept = default;
RegexSearch::~RegexSearch() = default;

void RegexSearch::add(std::string_view piece) {
  automaton_->read(piece);
}

bool RegexSearch::found() const {
  return automaton_->has_match();
}

void RegexSearch::restart() {
  automaton_->restart();
}

}  // namespace gpu_sharding
