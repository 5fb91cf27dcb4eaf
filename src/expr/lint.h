#pragma once

#include <map>

#include "expr/expression.h"

namespace gpu_sharding {

/// Warns of what is seldom meant in one expression. After five warnings, it only says that there
/// are more.
class Linter {
 public:
  /// The references must outlive the linter.
  Linter(const Expression& expression, const std::vector<Parameter>& parameters,
         std::vector<Error>& warnings)
      : expression_(expression), parameters_(parameters), warnings_(warnings) {}

  /// Warns where a resolved comparison tests a parameter for a value that it never has. Such a test
  /// has the same result for every case.
  void check_comparison(const Node& comparison);

  /// Warns where a resolved condition is true although it does not look so: the string `OFF` from
  /// CMake, or the `'b'` of `x == 'a' or 'b'`.
  void check_condition(const Node& condition);

 private:
  static constexpr size_t kMostWarnings = 5;

  void check_pair(const Node& name, const Node& literal);
  /// Warns if no value of a parameter of tuples has the string that is looked for in it.
  void check_item(const Node& literal, const Node& name);
  bool ever_has(size_t parameter, const Value& value);
  void warn(Span span, std::string message, std::string hint);

  const Expression& expression_;
  const std::vector<Parameter>& parameters_;
  std::vector<Error>& warnings_;
  size_t found_ = 0;
  size_t searches_ = 0;
  std::map<size_t, Value> values_;  ///< A tuple of each parameter's values, once searches are many.
};

}  // namespace gpu_sharding
