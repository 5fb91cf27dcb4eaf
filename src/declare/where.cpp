#include "declare/where.h"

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
  std::vector<Error> warnings;
  try {
    matrix.where = Scope(matrix.name, matrix.parameters, derived, helpers, warnings)
                       .resolve_condition(*expression_);
    if (!fewest_warnings_ || warnings.size() < fewest_warnings_->size())
      fewest_warnings_ = warnings;
  } catch (const UnknownName& error) {
    const auto reach = [](const Error& own) { return own.excerpt.value_or(Excerpt()).span.begin; };
    if (!unknown_ || reach(error) > reach(*unknown_)) unknown_ = error;
  } catch (const Error& error) {
    throw about_where(error);
  }
}

std::vector<Error> WhereReader::finish() const {
  if (unknown_ && !fewest_warnings_) throw about_where(*unknown_);
  std::vector<Error> warnings = fewest_warnings_.value_or(std::vector<Error>());
  for (Error& warning : warnings) warning = about_where(warning);
  return warnings;
}

}  // namespace gpu_sharding
