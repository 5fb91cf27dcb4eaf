#pragma once

#include "expr/bindings.h"
#include "expr/scope.h"

namespace gpu_sharding {

/// Text in which `{expression}` is replaced for each case. `{{` and `}}` are literal braces.
class Template {
 public:
  Template() = default;
  Template(const std::string& text, const Place& place, Scope& scope, const Strings& locals = {});

  /// Returns a template of text in which braces have no special meaning.
  static Template literal(std::string text);

  std::string expand(const Bindings& bindings, const Value::Items& locals = {}) const;

  /// Returns the expressions in its braces.
  std::vector<const Expression*> fields() const;
  /// Says whether `holds` is true of any node of the expressions in its braces.
  bool any_field(const std::function<bool(const Node&)>& holds) const;

 private:
  std::vector<std::variant<std::string, std::shared_ptr<const Expression>>> pieces_;
};

}  // namespace gpu_sharding
