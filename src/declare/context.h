#pragma once

#include "declare/arguments.h"
#include "declare/suite.h"

namespace gpu_sharding {

/// What the declarations of one matrix are read against.
struct Context {
  const Manifest& manifest;
  const Settings& settings;
  Scope& scope;
  std::vector<Error>& warnings;
  Strings launch_names;
  /// If it is set, it takes the errors about marked values that the matrix lacks.
  std::vector<Error>* unknown_values = nullptr;
};

/// Returns the keyword's value as a resolved condition, or nothing if the call lacks the keyword.
std::optional<Expression> read_predicate(const Arguments& arguments, std::string_view keyword,
                                         Scope& scope);

/// Returns the call's `ARCH` list, if it has one.
std::optional<ArchList> read_archs(const Arguments& arguments);

/// Returns the keyword's value, if the call has one. Throws unless it is a valid regular
/// expression.
std::optional<std::string> read_regex(const Arguments& arguments, std::string_view keyword);

/// Reads a template. Braces in the path of the source or build folder are escaped first, because
/// the user did not write them.
Template read_template(std::string text, const Place& place, const Context& context,
                       const Strings& locals = {});

/// Reads a template that can use `{rank}`, `{port}` and `{variant}` where the matrix has them.
Template read_rank_template(const std::string& text, const Place& place, const Context& context);

/// Throws if the template has `{case.dir}`. It is for text that is needed before a case starts.
void refuse_case_folder(const Template& text, const Place& place);

/// Throws unless `typed` is an exit code from 1 to 255.
int read_exit_code(const std::string& typed, const Place& place);

/// Throws unless an expression can refer to `name`.
void check_identifier(const std::string& name, const Place& place);

}  // namespace gpu_sharding
