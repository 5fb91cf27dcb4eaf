#pragma once

#include "base/error.h"
#include "base/regex.h"
#include "expr/operators.h"

namespace gpu_sharding {

struct Builtin;
struct Expression;

/// A node of an expression's tree. Runs of one precedence, such as `a + b - c`, are one node, so
/// that only nesting makes the tree deep.
struct Node {
  enum class Kind {
    Literal,
    Unary,          ///< One operator and one child.
    Arithmetic,     ///< Children with an operator between each two, applied from the left.
    Comparison,     ///< The same, but true if each neighbouring pair compares true.
    And,            ///< Any number of children.
    Or,             ///< Any number of children.
    Conditional,    ///< The children are the value if true, the condition, and the value if false.
    Index,          ///< The children are the sequence and the index.
    Slice,          ///< The children are the sequence, the begin and the end.
    Tuple,          ///< Lists are tuples too.
    Set,            ///< The children are the items.
    Comprehension,  ///< The children are source, condition and element. `name` is the variable.
    // Parsing makes `Name` and `Call`. Resolving turns each into one of the last four kinds.
    Name,
    Call,
    Parameter,
    Local,
    Builtin,
    Helper,
  };

  Kind kind = Kind::Literal;
  Span span;
  std::vector<Node> children = {};
  std::vector<Operator> operators = {};
  Value value = {};
  std::string name = {};
  size_t slot = 0;  ///< The position of the parameter or the local variable.
  const Builtin* builtin = nullptr;
  std::shared_ptr<const Expression> helper = {};
  std::optional<Regex> regex = {};  ///< The compiled pattern of `matches`, if it is a literal.
};

struct Expression {
  std::string text;
  Place place;
  Node root;
  /// How deep it nests. Once it is resolved, the helpers that it calls count too.
  size_t depth = 0;

  /// Returns an error with a caret under `span`.
  Error error(Span span, std::string message, std::string hint = {}) const {
    Error result(place, std::move(message), std::move(hint));
    result.excerpt = Excerpt{text, span};
    return result;
  }
};

/// Says whether `holds` is true of the node or of any below it, including those of the helpers that
/// it calls. Each helper is visited once, however often it is called.
bool any_node(const Node& node, const std::function<bool(const Node&)>& holds);

/// Says whether the expression, or a helper that it calls, names a device fact.
bool reads_device(const Expression& expression);

}  // namespace gpu_sharding
