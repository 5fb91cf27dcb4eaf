#include "expr/lex.h"

#include <array>

#include "base/number.h"
#include "expr/literal.h"

namespace gpu_sharding {
namespace {

constexpr std::array<std::string_view, 8> kKeywords = {"and", "or", "not",  "in",
                                                       "is",  "if", "else", "for"};

class Lexer {
 public:
  explicit Lexer(const Expression& source) : source_(source), text_(source.text) {}

  Token next() {
    while (is_space(peek())) ++at_;
    begin_ = at_;
    if (at_ == text_.size()) return {Token::Kind::End, {at_, at_}};
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    if (is_quote(peek()) || (peek() == 'r' && is_quote(peek(1)))) return string();
    return is_word_character(peek()) ? word() : symbol();
  }

 private:
  static bool is_quote(char c) { return c == '\'' || c == '"'; }
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  Span span() const { return {begin_, at_}; }
  std::string taken() const { return std::string(text_.substr(begin_, at_ - begin_)); }
  Token literal(Value value) const { return {Token::Kind::Literal, span(), {}, std::move(value)}; }

  Token number() {
    const bool hexadecimal = peek(1) == 'x' || peek(1) == 'X';
    while (is_word_character(peek()) || peek() == '.') {
      const bool exponent = !hexadecimal && (peek() == 'e' || peek() == 'E');
      at_ += exponent && (peek(1) == '-' || peek(1) == '+') ? 2 : 1;
    }
    const std::string digits = replace_all(taken(), "_", "");
    if (const auto integer = parse_integer(digits)) return literal(Value::of_integer(*integer));
    if (is_digits(digits)) throw source_.error(span(), "the integer does not fit in 64 bits");
    if (const auto real = parse_float(digits)) return literal(Value::of_float(*real));
    throw source_.error(span(), cat(quote(taken()), " is not a number"),
                        "quote a string, as in '90a'; multiply by a unit, as in 2 * GiB");
  }

  Token string() {
    const bool raw = peek() == 'r';
    if (raw) ++at_;
    const char closing = text_[at_++];
    std::string value;
    for (; peek() != closing; ++at_) {
      if (at_ >= text_.size()) throw source_.error(span(), "the string has no closing quote");
      if (peek() != '\\' || at_ + 1 == text_.size()) {
        value += peek();
        continue;
      }
      ++at_;
      const size_t known = raw ? std::string::npos : std::string_view("ntr\\'\"").find(peek());
      // As in Python, an unknown escape keeps its backslash, which suits regular expressions.
      value += known == std::string::npos ? std::string{'\\', peek()}
                                          : std::string{"\n\t\r\\'\""[known]};
    }
    ++at_;
    return literal(Value::of_string(value));
  }

  Token word() {
    while (is_word_character(peek()) || (peek() == '.' && is_letter(peek(1)))) ++at_;
    if (const auto value = named_literal(taken())) return literal(*value);
    return {has(kKeywords, taken()) ? Token::Kind::Symbol : Token::Kind::Name, span(), taken()};
  }

  Token symbol() {
    const auto make = [&](size_t size, std::string_view meaning) {
      at_ += size;
      return Token{Token::Kind::Symbol, span(), std::string(meaning)};
    };
    const std::string_view two = text_.substr(at_, 2);
    if (two == "&&") return make(2, "and");
    if (two == "||") return make(2, "or");
    for (const std::string_view known : {"**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
      if (two == known) return make(2, known);
    }
    if (peek() == '!') return make(1, "not");
    if (contains("+-*/%&|^~<>()[]{},:", two.substr(0, 1))) return make(1, two.substr(0, 1));
    if (peek() == '=') throw source_.error({at_, at_ + 1}, "unexpected '='", "did you mean '=='?");
    throw source_.error({at_, at_ + 1}, "unexpected character",
                        peek() == '?' ? "write 'a if condition else b'" : "");
  }

  const Expression& source_;
  std::string_view text_;
  size_t at_ = 0;
  size_t begin_ = 0;
};

}  // namespace

std::vector<Token> lex(const Expression& source) {
  Lexer lexer(source);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != Token::Kind::End);
  return tokens;
}

bool is_reserved_word(std::string_view word) {
  return has(kKeywords, word) || named_literal(word);
}

}  // namespace gpu_sharding
