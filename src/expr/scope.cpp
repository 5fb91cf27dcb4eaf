#include "expr/scope.h"

#include "base/number.h"
#include "base/suggest.h"
#include "expr/builtins.h"
#include "expr/lint.h"
#include "expr/literal.h"

namespace gpu_sharding {

/// Binds the names of one expression. A name is looked up among the local variables, innermost
/// first, and then among the parameters, derived parameters, helpers and builtins.
class Scope::Resolver {
 public:
  Resolver(Scope& scope, Expression& expression, Strings locals)
      : scope_(scope),
        expression_(expression),
        own_depth_(expression.depth),
        locals_(std::move(locals)),
        linter_(expression, scope.parameters_, scope.warnings_) {}

  Linter& linter() { return linter_; }
  void allow_case_values() { allows_case_values_ = true; }

  void visit(Node& node) {
    if (node.kind == Node::Kind::Comprehension) {
      visit(node.children[0]);
      locals_.push_back(node.name);
      visit(node.children[1]);
      visit(node.children[2]);
      locals_.pop_back();
      return;
    }
    if (node.kind == Node::Kind::Name || node.kind == Node::Kind::Call) bind(node);
    for (Node& child : node.children) visit(child);
    precompute(node);
    if (node.kind == Node::Kind::Comparison) linter_.check_comparison(node);
  }

 private:
  Error error_at_name(const Node& node, std::string message, std::string hint = {}) const {
    return expression_.error({node.span.begin, node.span.begin + node.name.size()},
                             std::move(message), std::move(hint));
  }

  void bind(Node& node) {
    const bool called = node.kind == Node::Kind::Call;
    if (!called && bind_variable(node)) return;
    if (const auto helper = scope_.helpers_.find(node.name); helper != scope_.helpers_.end()) {
      return bind_definition(node, helper->second);
    }
    for (const Builtin& builtin : builtins()) {
      if (builtin.name != node.name || builtin.arity.has_value() != called) continue;
      if (is_case_value(node) && !allows_case_values_) {
        throw error_at_name(node, cat(node.name, " is only for text in braces"),
                            "conditions, numbers and helpers go by the parameters");
      }
      if (builtin.arity) check_arity(node, *builtin.arity);
      node.kind = Node::Kind::Builtin;
      node.builtin = &builtin;
      return;
    }
    if (called)
      throw error_at_name(node, "unknown function " + quote(node.name), function_hint(node.name));
    throw UnknownName(
        error_at_name(node, "unknown name " + quote(node.name), name_hint(node.name)));
  }

  bool bind_variable(Node& node) {
    const auto bind_slot = [&](Node::Kind kind, size_t slot) {
      node.kind = kind;
      node.slot = slot;
      return true;
    };
    for (size_t slot = locals_.size(); slot-- > 0;) {
      if (locals_[slot] == node.name) return bind_slot(Node::Kind::Local, slot);
    }
    for (size_t slot = 0; slot < scope_.parameters_.size(); ++slot) {
      if (scope_.parameters_[slot].name == node.name) return bind_slot(Node::Kind::Parameter, slot);
    }
    const auto derived = scope_.derived_.find(node.name);
    if (derived != scope_.derived_.end()) bind_definition(node, derived->second);
    return derived != scope_.derived_.end();
  }

  void bind_definition(Node& node, const Definition& definition) {
    check_arity(node, {definition.arguments.size(), definition.arguments.size()});
    if (has(scope_.resolving_, &definition)) {
      throw error_at_name(node, cat(quote(node.name), " is defined in terms of itself"));
    }
    size_t callers_depth = 0;
    for (const Definition* caller : scope_.resolving_) callers_depth += caller->body.depth + 1;
    check_depth(node, callers_depth);
    node.kind = Node::Kind::Helper;
    node.helper = scope_.resolve_definition(definition);
    expression_.depth = std::max(expression_.depth, own_depth_ + 1 + node.helper->depth);
    check_depth(node, expression_.depth);
  }

  void check_depth(const Node& node, size_t depth) const {
    if (depth <= kDeepestNesting) return;
    throw error_at_name(node, cat("with its helpers, the expression is nested more than ",
                                  kDeepestNesting, " deep"));
  }

  void check_arity(const Node& node, Builtin::Arity arity) const {
    const size_t given = node.children.size();
    if (given >= arity.least && given <= arity.most) return;
    throw error_at_name(node, cat(node.name, " takes ", arity.least < arity.most ? "at least " : "",
                                  count_of(arity.least, "argument"), ", not ", given));
  }

  Strings builtin_names(bool called, std::optional<bool> of_device) const {
    Strings names;
    for (const Builtin& builtin : builtins()) {
      const bool is_of_device = starts_with(builtin.name, "device.");
      if (starts_with(builtin.name, "case.")) continue;
      if (builtin.arity.has_value() == called && of_device.value_or(is_of_device) == is_of_device) {
        names.push_back(builtin.name);
      }
    }
    return names;
  }

  std::string function_hint(const std::string& name) const {
    if (has(builtin_names(false, {}), name)) return "write it without brackets";
    Strings names = builtin_names(true, {});
    for (const auto& [helper, definition] : scope_.helpers_) names.push_back(helper);
    return suggest(name, names, "the functions are");
  }

  std::string name_hint(const std::string& name) const {
    if (has(builtin_names(true, {}), name)) return cat("it is a function: write ", name, "(...)");
    if (has(Strings{"ON", "OFF", "TRUE", "FALSE"}, name)) return "write true or false";
    if (has(Strings{"rank", "ranks", "port"}, name)) {
      return "it needs RANKS, and {rank} and {port} are only for COMMAND and ENVIRONMENT";
    }
    if (name == "variant")
      return "it needs gpu_sharding_variants(), and is only for COMMAND and ENVIRONMENT";
    if (starts_with(name, "device")) return suggest(name, builtin_names(false, true), "there are");
    if (starts_with(name, "case.")) return "there are case.name, case.seed and case.dir";
    if (name == "pid") return "{pid} is only for ON_TIMEOUT, which must come before COMMAND";
    Strings names = locals_;
    names.erase(std::remove(names.begin(), names.end(), ""), names.end());
    for (const Parameter& parameter : scope_.parameters_) {
      names.push_back(parameter.name);
      for (const Cell& cell : parameter.cells) {
        if (cell.text != name) continue;
        return cat("for the value of ", parameter.name, ", write it in quotes: ", quote(name));
      }
    }
    for (const auto& [derived, definition] : scope_.derived_) names.push_back(derived);
    const auto unit = closest(name, builtin_names(false, false));
    if (unit && name.size() > 1 && !closest(name, names))
      return cat("did you mean ", quote(*unit), "?");
    return suggest(name, names, scope_.owner_ + " has");
  }

  /// Compiles a literal pattern and folds constants, so that this is not done again for every case.
  void precompute(Node& node) const {
    const auto is_literal = [](const Node& child) { return child.kind == Node::Kind::Literal; };
    if (node.builtin != nullptr && node.name == "matches" && is_literal(node.children[1])) {
      try {
        node.regex = Regex(node.children[1].value.string());
      } catch (const Error& error) {
        throw expression_.error(node.children[1].span, error.message, error.hint);
      }
    }
    if (!has_only(node.children, is_literal)) return;
    Value::Items items;
    for (const Node& child : node.children) items.push_back(child.value);
    if (node.kind == Node::Kind::Tuple) {
      node.value = Value::of_tuple(items);
    } else if (node.kind == Node::Kind::Set) {
      node.value = Value::of_set(items);
    } else if (node.kind == Node::Kind::Unary && items[0].is_whole()) {
      node.value = apply_unary(node.operators[0], items[0]);
    } else {
      return;
    }
    node.kind = Node::Kind::Literal;
  }

  Scope& scope_;
  Expression& expression_;
  const size_t own_depth_;
  Strings locals_;
  Linter linter_;
  bool allows_case_values_ = false;
};

bool is_case_value(const Node& node) {
  return starts_with(node.name, "case.");
}

Scope::Scope(std::string owner, const std::vector<Parameter>& parameters,
             const Definitions& derived, const Definitions& helpers, std::vector<Error>& warnings)
    : owner_(std::move(owner)),
      parameters_(parameters),
      derived_(derived),
      helpers_(helpers),
      warnings_(warnings) {}

Expression Scope::resolve(Expression expression, Strings locals) {
  Resolver(*this, expression, std::move(locals)).visit(expression.root);
  return expression;
}

Expression Scope::resolve_field(Expression expression, Strings locals) {
  Resolver resolver(*this, expression, std::move(locals));
  resolver.allow_case_values();
  resolver.visit(expression.root);
  return expression;
}

Expression Scope::resolve_condition(Expression expression) {
  Resolver resolver(*this, expression, {});
  resolver.visit(expression.root);
  resolver.linter().check_condition(expression.root);
  return expression;
}

std::shared_ptr<const Expression> Scope::resolve_definition(const Definition& definition) {
  std::shared_ptr<const Expression>& body = resolved_[&definition];
  if (body) return body;
  resolving_.push_back(&definition);
  try {
    body = std::make_shared<const Expression>(resolve(definition.body, definition.arguments));
  } catch (const Error&) {
    resolving_.pop_back();
    throw;
  }
  resolving_.pop_back();
  return body;
}

}  // namespace gpu_sharding
