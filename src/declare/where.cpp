#include "declare/where.h"

#include "base/suggest.h"
#include "expr/parse.h"

namespace gpu_sharding {

Error about_where(Error error) {
  error.message = "GPU_SHARDING_WHERE: " + error.message;
  return error;
}

WhereReader::WhereReader(const std::optional<std::string>& text) {
  try {
    if (text) expression_ = parse_expression(*text, {});
  } catch (const Error& error) {
    throw about_where(error);
  }
}

void WhereReader::read_for(Matrix& matrix, Definitions derived, const Definitions& helpers) {
  if (!expression_) return;
  derived.emplace("matrix",
                  Definition{{}, parse_expression(Value::of_string(matrix.name).source(), {})});
  for (const Parameter& parameter : matrix.parameters) names_.insert(parameter.name);
  for (const auto& [name, definition] : derived) names_.insert(name);
  std::vector<Error> warnings;
  try {
    matrix.where = Scope(matrix.name, matrix.parameters, derived, helpers, warnings)
                       .resolve_condition(*expression_);
    if (!fewest_warnings_ || warnings.size() < fewest_warnings_->size())
      fewest_warnings_ = warnings;
  } catch (const UnknownName& error) {
    unknown_.push_back(error);
  } catch (const Error& error) {
    throw about_where(error);
  }
}

Error WhereReader::unknown_name() const {
  for (Error error : unknown_) {
    const auto [text, span] = error.excerpt.value();
    const std::string name = text.substr(span.begin, span.end - span.begin);
    if (names_.count(name) != 0) continue;
    // Otherwise the matrix's own hint is best: the word may be a value that needs quotes.
    if (const auto guess = closest(name, {names_.begin(), names_.end()}))
      error.hint = cat("did you mean ", quote(*guess), "?");
    return error;
  }
  return Error("no one matrix has all of its names",
               "ask for each matrix in a run of its own, or use ctest -R");
}

std::vector<Error> WhereReader::finish() const {
  if (!unknown_.empty() && !fewest_warnings_) throw about_where(unknown_name());
  std::vector<Error> warnings = fewest_warnings_.value_or(std::vector<Error>());
  for (Error& warning : warnings) warning = about_where(warning);
  return warnings;
}

}  // namespace gpu_sharding
