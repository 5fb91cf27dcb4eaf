#pragma once

#include "expr/expression.h"

namespace gpu_sharding {

struct Token {
  enum class Kind { Literal, Name, Symbol, End };

  Kind kind = Kind::End;
  Span span;
  /// A name, with its dots; or a symbol, which is an operator, a bracket or a reserved word.
  /// `&&`, `||` and `!` are given as `and`, `or` and `not`.
  std::string text = {};
  Value value = {};
};

/// Returns the tokens of the expression's text, of which the last is `End`. Throws for text that is
/// no token.
std::vector<Token> lex(const Expression& source);

/// Says whether the language gives `word` a meaning, so that nothing can have it as a name.
bool is_reserved_word(std::string_view word);

}  // namespace gpu_sharding
