#include "plan/case_names.h"

#include "base/suggest.h"

namespace gpu_sharding {

CaseNames::CaseNames(const Matrix& matrix) : matrix_(matrix) {
  for (const Axis& axis : matrix.axes) {
    auto& rows = rows_by_label_.emplace_back();
    for (uint32_t row = 0; row < axis.rows(); ++row) rows.emplace(axis.labels[row], row);
  }
}

// A label starts with a slash, and may have more, so each slash is tried as its end.
bool CaseNames::read(std::string_view rest, Rows& rows, Progress& furthest) const {
  const size_t axis = rows.size();
  if (axis >= furthest.first) furthest = {axis, rest};
  if (axis == rows_by_label_.size()) return rest.empty();
  for (size_t end = 0; end < rest.size();) {
    end = std::min(rest.find('/', end + 1), rest.size());
    const auto found = rows_by_label_[axis].find(rest.substr(0, end));
    if (found == rows_by_label_[axis].end()) continue;
    rows.push_back(found->second);
    if (read(rest.substr(end), rows, furthest)) return true;
    rows.pop_back();
  }
  return false;
}

std::optional<Rows> CaseNames::rows_of(std::string_view name) const {
  Rows rows;
  Progress furthest;
  if (!strip_prefix(name, matrix_.label) || !read(name, rows, furthest)) return std::nullopt;
  return rows;
}

std::optional<std::string> CaseNames::fault_in(std::string_view name) const {
  Rows rows;
  Progress furthest;
  if (!strip_prefix(name, matrix_.label) || !(name.empty() || starts_with(name, "/")) ||
      read(name, rows, furthest))
    return std::nullopt;
  const auto [axis, rest] = furthest;
  if (axis == matrix_.axes.size()) return cat("a case's name ends before ", quote(rest));
  const Strings& labels = matrix_.axes[axis].labels;
  size_t end = 0;
  for (const char c : labels[0])
    end = c == '/' && end < rest.size() ? rest.find('/', end + 1) : end;
  const std::string part(rest.substr(0, end));
  return cat(part.empty() ? "the name ends too soon" : cat(quote(part), " does not fit there"),
             "; ", suggest(part, labels, "the next part is one of"));
}

}  // namespace gpu_sharding
