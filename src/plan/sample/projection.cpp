#include "plan/sample/projection.h"

namespace gpu_sharding {

CaseTexts case_texts(const MatrixPlan& part, const Machine& machine) {
  return [&part, current = Case(*part.set, machine)](
             CaseNumber number, size_t level, std::vector<Template> LevelRule::*templates) mutable {
    current.seek(number);
    current.bind(part.cases[number].group);
    Strings texts;
    for (const Template& text : part.matrix->levels[level].*templates)
      texts.push_back(current.expand(text));
    return texts;
  };
}

Projection::Projection(Matrix& projected, const MatrixPlan& part, size_t level,
                       const CaseTexts& texts)
    : CaseSet(projected) {
  const size_t width = part.matrix->levels[level].over.size();
  values_.resize(part.cases.size() * width);
  std::vector<std::map<std::string, uint32_t>> numbers(width);
  const auto is_concerned = [&](CaseNumber number) {
    return ((part.cases[number].pools | part.cases[number].levels) & level_bit(level)) != 0;
  };
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    const Strings own = is_concerned(number) ? texts(number, level, &LevelRule::over) : Strings();
    for (size_t at = 0; at < own.size(); ++at)
      values_[number * width + at] =
          numbers[at].try_emplace(own[at], numbers[at].size()).first->second;
  }
  projected.name = part.matrix->name;
  projected.axes.resize(width);
  for (size_t at = 0; at < width; ++at) {
    // The values are the groups, in sorted order, because a program may print rows in any order. A
    // parameter with one value must still count as an axis, so it gets a second row.
    Axis& axis = projected.axes[at];
    axis.labels.resize(std::max<size_t>(numbers[at].size(), 2));
    axis.groups.resize(axis.rows());
    uint32_t rank = 0;
    for (const auto& [text, row] : numbers[at]) axis.groups[row] = rank++;
  }
}

void Projection::read_rows(CaseNumber number, Rows& rows) const {
  std::copy_n(&values_[number * rows.size()], rows.size(), rows.begin());
}

std::optional<CaseNumber> Projection::find(const Rows& rows) const {
  const auto found = first_cases_.find(rows);
  return found == first_cases_.end() ? std::nullopt : std::optional(found->second);
}

void Projection::focus_on(const Cases& pool) {
  first_cases_.clear();
  Rows rows(matrix().axes.size());
  for (const CaseNumber number : pool) {
    read_rows(number, rows);
    first_cases_.try_emplace(rows, number);
  }
}

}  // namespace gpu_sharding
