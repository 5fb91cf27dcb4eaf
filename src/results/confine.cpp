#include "results/confine.h"

#include <set>

#include "base/number.h"

namespace gpu_sharding {
namespace {

/// Returns the parameter's values in these rows of its axis, each once and in the axis's order.
Strings values_in(const Roster::Parameter& parameter, const std::set<size_t>& rows) {
  std::set<std::string_view> seen;
  Strings values;
  for (const size_t row : rows) {
    if (seen.insert(parameter.values[row]).second) values.push_back(parameter.values[row]);
  }
  return values;
}

bool is_about(const std::string& term, const Roster::Parameter& parameter) {
  return starts_with(term, parameter.name + " ") || starts_with(term, parameter.name + "[");
}

}  // namespace

Strings confine_to_observed(Pattern& pattern, const Roster::Matrix& matrix,
                            const std::vector<Observation>& observed) {
  constexpr size_t kMostListed = 8;
  std::vector<std::set<size_t>> tried(matrix.axes.size());
  std::vector<std::set<size_t>> covered(matrix.axes.size());
  for (size_t axis = 0; axis < matrix.axes.size(); ++axis) {
    for (const Observation& one : observed) tried[axis].insert(matrix.row_of(one.index, axis));
    for (const size_t at : pattern.cases)
      covered[axis].insert(matrix.row_of(observed[at].index, axis));
  }
  Strings terms;
  Strings remarks;
  for (const Roster::Parameter& parameter : matrix.parameters) {
    const Strings values = values_in(parameter, covered[parameter.axis]);
    const size_t tried_values = values_in(parameter, tried[parameter.axis]).size();
    const bool lacks_values = tried_values < parameter.declared;
    if (values.size() == 1 && parameter.declared > 1) {
      terms.push_back(cat(parameter.name, " == ", values[0]));
    } else if (lacks_values && values.size() <= kMostListed) {
      terms.push_back(cat(parameter.name, " in (", join(values, ", "), ")"));
    } else {
      std::copy_if(pattern.terms.begin(), pattern.terms.end(), std::back_inserter(terms),
                   [&](const std::string& term) { return is_about(term, parameter); });
      if (!lacks_values) continue;
      remarks.push_back(cat("only ", with_commas(tried_values), " of the ",
                            with_commas(parameter.declared), " values of ", parameter.name,
                            " ran"));
    }
  }
  pattern.terms = std::move(terms);
  return remarks;
}

}  // namespace gpu_sharding
