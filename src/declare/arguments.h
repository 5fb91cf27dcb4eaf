#pragma once

#include "declare/command.h"

namespace gpu_sharding {

struct Keyword {
  enum class Takes {
    Nothing,
    One,
    /// One or more, up to the next keyword.
    Many,
    /// As `Many`, but of free text, in which a misspelt keyword would otherwise pass unseen.
    Words,
    /// Names and values. A name that is also a keyword gives that keyword its value.
    Pairs,
    /// All that is left, keywords or not.
    Rest,
  };

  std::string_view name;
  Takes takes;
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

  bool has(std::string_view keyword) const { return found_.count(keyword) != 0; }
  std::optional<std::string> one(std::string_view keyword) const;
  /// As typed; none if the keyword is absent.
  Strings all(std::string_view keyword) const;
  /// With generator expressions replaced, once CMake has evaluated them.
  Strings all_evaluated(std::string_view keyword) const;

  /// Throws unless exactly one of the keywords is there.
  void require_one_of(const Strings& keywords) const;

  Place place(std::string_view keyword = {}) const;

 private:
  size_t read_values(const Keyword& keyword, size_t at, const Keywords& keywords);
  size_t read_pairs(const Keyword& keyword, size_t at, const Keywords& keywords);
  void refuse_near_keyword(const std::string& word, const Keyword& within,
                           const Keywords& keywords) const;
  [[noreturn]] void refuse_stray(const std::string& word, const Keywords& keywords) const;

  const Declaration* declaration_;
  Command command_;
  Strings positionals_;
  std::map<std::string_view, std::vector<size_t>> found_;
};

}  // namespace gpu_sharding
