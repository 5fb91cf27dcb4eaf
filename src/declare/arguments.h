#pragma once

#include "declare/command.h"

namespace gpu_sharding {

struct Keyword {
  /// The values that follow the keyword.
  enum class Takes {
    Nothing,
    One,
    /// It takes one or more, up to the next keyword.
    Many,
    /// It takes as many, or none.
    Any,
    /// It takes as many, but they are free text, so a word that belongs to another command or to
    /// CTest is refused instead of passing unseen.
    Words,
    /// It takes properties' names and values. A property that is also a keyword, such as `TIMEOUT`,
    /// gives that keyword its value.
    Pairs,
    /// It takes all that is left, keywords or not.
    Rest,
  };

  std::string_view name;
  Takes takes;
  /// A project may use this word as a value, because some releases of the command lack the keyword.
  /// So the keyword is never guessed from a misspelling, and ends no list of free text.
  bool is_late = false;
};
using Keywords = std::vector<Keyword>;

/// The arguments of one call, sorted by keyword.
class Arguments {
 public:
  struct Positionals {
    size_t least;
    size_t most;
    std::string_view description;  ///< Such as `a matrix and a level`.
  };

  /// Throws for an unknown keyword, a repeated one, or one without its value.
  Arguments(const Declaration& declaration, Positionals positionals, const Keywords& keywords);

  const Declaration& declaration() const { return *declaration_; }
  Command command() const { return command_; }
  const Strings& positionals() const { return positionals_; }

  /// Returns a warning for each late keyword that was taken as a value.
  const std::vector<Error>& warnings() const { return warnings_; }
  bool has(std::string_view keyword) const { return found_.count(keyword) != 0; }
  /// Returns the keyword's last value, or nothing if the keyword is absent.
  std::optional<std::string> one(std::string_view keyword) const;
  /// Returns the keyword's values as they were typed. An absent keyword has none.
  Strings all(std::string_view keyword) const;
  /// Does the same, but with generator expressions replaced once CMake has evaluated them.
  Strings all_evaluated(std::string_view keyword) const;

  /// Throws unless exactly one of the keywords is there.
  void require_one_of(const Strings& keywords) const;

  /// Returns the call's place for a message, with the keyword if one is given.
  Place place(std::string_view keyword = {}) const;

 private:
  bool ends_values(const Keyword& within, size_t first, size_t at, const Keywords& keywords);
  size_t read_values(const Keyword& keyword, size_t at, const Keywords& keywords);
  size_t read_pairs(const Keyword& keyword, size_t at, const Keywords& keywords);
  void refuse_near_keyword(const std::string& word, const Keyword& within,
                           const Keywords& keywords) const;
  [[noreturn]] void refuse_stray(const std::string& word, const Keywords& keywords) const;

  const Declaration* declaration_;
  Command command_;
  Strings positionals_;
  std::vector<Error> warnings_;
  /// The positions of each keyword's values.
  std::map<std::string_view, std::vector<size_t>> found_;
};

}  // namespace gpu_sharding
