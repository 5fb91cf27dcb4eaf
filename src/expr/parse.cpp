#include "expr/parse.h"

#include "expr/lex.h"
#include "expr/literal.h"

namespace gpu_sharding {
namespace {

/// A recursive-descent parser for a subset of Python's expressions. Each rule is a function, and
/// they call each other from the loosest binding to the tightest:
///
/// - `conditional` reads `a if b else c`;
/// - `disjunction`, `conjunction` and `negation` read `or`, `and` and `not`;
/// - `binary` reads comparisons, bit operators and arithmetic;
/// - `factor` reads `-a`, `+a`, `~a` and `a ** b`;
/// - `subscripted` reads `a[i]` and `a[i:j]`;
/// - `atom` reads literals, names, calls and brackets.
///
/// Every rule that can nest without bound goes through `descend`, which stops at `kDeepestNesting`
/// so that no input overflows the stack.
class Parser {
 public:
  explicit Parser(Expression& target) : target_(target), tokens_(lex(target)) {}

  Node parse() {
    Node root = conditional();
    if (peek().kind != Token::Kind::End) refuse("an operator");
    return root;
  }

 private:
  using Kind = Node::Kind;
  using Rule = Node (Parser::*)();

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }

  bool sees(std::string_view symbol, size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::Symbol && peek(ahead).text == symbol;
  }

  bool take(std::string_view symbol) {
    if (!sees(symbol)) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse(quote(symbol));
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    const Span span = peek().span;
    const std::string found = target_.text.substr(span.begin, span.end - span.begin);
    throw target_.error(span, "syntax error",
                        cat("expected ", expected, ", found ",
                            found.empty() ? "the end of the expression" : quote(found)));
  }

  /// Returns a node whose first child is `first`. `close` ends its span at the last token taken.
  static Node open(Kind kind, Node first) {
    Node node{kind, first.span};
    node.children.push_back(std::move(first));
    return node;
  }

  Node close(Node node) const {
    node.span.end = tokens_[at_ - 1].span.end;
    return node;
  }

  void descend() {
    target_.depth = std::max(target_.depth, ++depth_);
    if (depth_ <= kDeepestNesting) return;
    throw target_.error(peek().span,
                        cat("the expression is nested more than ", kDeepestNesting, " deep"));
  }

  Node nested(Rule rule) {
    descend();
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node conditional() {
    Node first = disjunction();
    if (!take("if")) return first;
    Node node = open(Kind::Conditional, std::move(first));
    node.children.push_back(disjunction());
    expect("else");
    node.children.push_back(nested(&Parser::conditional));
    return close(std::move(node));
  }

  Node logical(Kind kind, std::string_view word, Rule operand) {
    Node first = (this->*operand)();
    if (!sees(word)) return first;
    Node node = open(kind, std::move(first));
    while (take(word)) node.children.push_back((this->*operand)());
    return close(std::move(node));
  }

  Node disjunction() { return logical(Kind::Or, "or", &Parser::conjunction); }
  Node conjunction() { return logical(Kind::And, "and", &Parser::negation); }

  Node prefixed(Operator prefix, Rule operand) {
    Node node{Kind::Unary, tokens_[at_++].span, {}, {prefix}};
    node.children.push_back(nested(operand));
    return close(std::move(node));
  }

  Node negation() {
    return sees("not") ? prefixed(Operator::Not, &Parser::negation) : binary(kComparisonPrecedence);
  }

  /// Returns the binary operator at the current token, or null.
  const BinaryOperator* binary_operator() const {
    if (peek().kind != Token::Kind::Symbol) return nullptr;
    if (sees("not") && sees("in", 1)) return find_binary_operator("not in");
    if (sees("is") && sees("not", 1)) return find_binary_operator("is not");
    return find_binary_operator(peek().text);
  }

  /// Reads operators of precedence `lowest` or higher, by precedence climbing. A run of operators
  /// of one precedence becomes one node, which is also how `a < b < c` gets Python's meaning.
  Node binary(int lowest) {
    Node left = factor();
    for (const BinaryOperator* next = binary_operator(); next && next->precedence >= lowest;) {
      const int precedence = next->precedence;
      const bool compares = precedence == kComparisonPrecedence;
      Node run = open(compares ? Kind::Comparison : Kind::Arithmetic, std::move(left));
      for (; next && next->precedence == precedence; next = binary_operator()) {
        at_ += contains(next->spelling, " ") ? 2 : 1;
        run.operators.push_back(next->meaning);
        run.children.push_back(binary(precedence + 1));
      }
      left = close(std::move(run));
    }
    return left;
  }

  Node factor() {
    if (sees("-")) return prefixed(Operator::Negate, &Parser::factor);
    if (sees("+")) return prefixed(Operator::Identity, &Parser::factor);
    if (sees("~")) return prefixed(Operator::Invert, &Parser::factor);
    Node base = subscripted();
    if (!take("**")) return base;
    Node power = open(Kind::Arithmetic, std::move(base));
    power.operators.push_back(Operator::Power);
    power.children.push_back(nested(&Parser::factor));
    return close(std::move(power));
  }

  Node subscripted() {
    Node node = atom();
    const size_t outer_depth = depth_;
    while (take("[")) {
      descend();
      node = open(Kind::Index, std::move(node));
      node.children.push_back(sees(":") ? Node() : conditional());
      if (take(":")) {
        node.kind = Kind::Slice;
        node.children.push_back(sees("]") ? Node() : conditional());
      }
      expect("]");
      node = close(std::move(node));
    }
    depth_ = outer_depth;
    return node;
  }

  Node atom() {
    const Token& token = peek();
    Node node{Kind::Literal, token.span};
    if (token.kind == Token::Kind::Literal) {
      node.value = tokens_[at_++].value;
    } else if (token.kind == Token::Kind::Name) {
      node.name = tokens_[at_++].text;
      node.kind = take("(") ? Kind::Call : Kind::Name;
      if (node.kind == Kind::Call) items(node, ")");
    } else if (take("{")) {
      node.kind = Kind::Set;
      items(node, "}");
    } else if (take("(") || take("[")) {
      node.kind = Kind::Tuple;
      const bool round = token.text == "(";
      if (items(node, round ? ")" : "]") && (round || is_bare_comprehension(node.children[0]))) {
        return std::move(node.children[0]);
      }
    } else {
      refuse("a value");
    }
    return close(std::move(node));
  }

  /// Says whether the node is a comprehension that the bracket just closed belongs to, as in
  /// `[x for x in y]` but not in `[(x for x in y)]`.
  bool is_bare_comprehension(const Node& node) const {
    return node.kind == Kind::Comprehension && node.span.end == tokens_[at_ - 2].span.end;
  }

  /// Reads items up to the closing bracket. Returns true if there was just one, with no comma after
  /// it.
  bool items(Node& node, std::string_view closing) {
    while (!take(closing)) {
      node.children.push_back(nested(&Parser::conditional));
      if (node.children.size() == 1 && node.kind != Kind::Set && take("for")) {
        node.children[0] = comprehension(std::move(node.children[0]));
      } else if (take(",")) {
        continue;
      }
      expect(closing);
      return node.children.size() == 1;
    }
    return false;
  }

  Node comprehension(Node element) {
    Node node{Kind::Comprehension, element.span};
    if (peek().kind != Token::Kind::Name) refuse("a name");
    node.name = tokens_[at_++].text;
    expect("in");
    node.children.push_back(nested(&Parser::disjunction));
    node.children.emplace_back().value = Value::of_bool(true);
    if (take("if")) node.children.back() = nested(&Parser::disjunction);
    node.children.push_back(std::move(element));
    return close(std::move(node));
  }

  Expression& target_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string text, Place place) {
  Expression expression{std::move(text), std::move(place), {}};
  expression.root = Parser(expression).parse();
  return expression;
}

}  // namespace gpu_sharding
