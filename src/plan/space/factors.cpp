#include "plan/space/factors.h"

#include "cover/mender.h"
#include "plan/space/classes.h"
#include "plan/space/translator.h"

namespace gpu_sharding {

Diagram by_text(Space& space, const Machine& machine, const Template& text, Diagram care) {
  Diagrams& diagrams = space.diagrams();
  Translator translator(space, machine, 0);
  Diagram texts = care;
  for (const Expression* field : text.fields()) {
    if (machine.groups.size() > 1 && reads_device(*field)) {
      throw TooTangled(
          field->error(field->root.span,
                       "this depends on the device, and a matrix this large cannot be sampled by "
                       "it on a machine with several kinds",
                       "name another parameter, or plan for one kind with GPU_SHARDING_DEVICE"));
    }
    const Diagram own = translator.texts(*field, care);
    for (const Diagram error : {Translator::kFails, Translator::kUnknown}) {
      for (const Paths::Ending& ending : space.paths(diagrams.where_is(own, error)).endings())
        Case(*one_combination(space.matrix(), space.rows_of(ending.example)), machine).expand(text);
    }
    texts = refine(diagrams, texts, own);
  }
  return texts;
}

Factors::Factors(Space& space, const Machine& machine, size_t level, Diagram care)
    : space_(space), diagrams_(space.diagrams()) {
  const std::vector<Template>& over = space.matrix().levels[level].over;
  for (size_t at = 0; at < over.size(); ++at)
    add_computed(space.over_variables(level)[at], by_text(space, machine, over[at], care));
  for (size_t column = 0; over.empty() && column < space.axes().size(); ++column) {
    const size_t axis = space.axes()[column];
    const std::vector<uint32_t>& groups = space.matrix().axes[axis].groups;
    if (groups.empty()) {
      factors_.push_back({space.axis_variables()[column], std::nullopt, column});
    } else {
      add_computed(space.group_variable(axis), space.by_row(axis, [&](uint32_t row) {
        return Diagrams::leaf(groups[row] + 1);
      }));
    }
  }
  sort_by(factors_, [](const Factor& a, const Factor& b) { return a.variable < b.variable; });
}

void Factors::add_computed(uint32_t variable, Diagram leaves) {
  std::unordered_map<Diagram, Diagram> numbers = {{Diagrams::kNo, Diagrams::kNo}};
  const Diagram value = diagrams_.map(leaves, [&](Diagram leaf) {
    return numbers.try_emplace(leaf, Diagrams::leaf(numbers.size())).first->second;
  });
  diagrams_.resize(variable, std::max<size_t>(numbers.size() - 1, 1));
  const Diagram own =
      diagrams_.branch(variable, [](uint32_t at) { return Diagrams::leaf(at + 1); });
  const Diagram tie =
      diagrams_.combine(value, own, [](Diagram a, Diagram b) -> std::optional<Diagram> {
        if (a == Diagrams::kNo) return a;
        if (!Diagrams::is_leaf(a) || !Diagrams::is_leaf(b)) return std::nullopt;
        return a == b ? Diagrams::kYes : Diagrams::kNo;
      });
  ties_ = diagrams_.only_in(ties_, tie);
  factors_.push_back({variable, value});
}

Assignment Factors::point_of(const Rows& rows) const {
  const Assignment path = space_.path_of(rows);
  Assignment point;
  for (const Factor& factor : factors_) {
    point.push_back(factor.value ? Diagrams::number_of(space_.leaf_at(*factor.value, rows)) - 1
                                 : path[factor.column]);
  }
  return point;
}

Paths Factors::points(Diagram set) {
  std::vector<uint32_t> variables;
  for (const Factor& factor : factors_) variables.push_back(factor.variable);
  if (variables == space_.axis_variables()) return space_.paths(set);
  return {diagrams_, diagrams_.project(diagrams_.only_in(set, ties_), variables), variables};
}

std::vector<Rows> Factors::cases_at(Diagram set, const std::vector<Assignment>& points,
                                    Random& random) {
  std::set<uint32_t> all(space_.axis_variables().begin(), space_.axis_variables().end());
  for (const Factor& factor : factors_) all.insert(factor.variable);
  const std::vector<uint32_t> variables(all.begin(), all.end());
  const auto column_of = [&](uint32_t variable) {
    return static_cast<size_t>(std::lower_bound(variables.begin(), variables.end(), variable) -
                               variables.begin());
  };
  const Paths paths(diagrams_, diagrams_.only_in(set, ties_), variables);
  Mender mender(paths, random);
  std::vector<uint8_t> pinned(variables.size());
  for (const Factor& factor : factors_) pinned[column_of(factor.variable)] = 1;
  std::vector<Rows> cases;
  for (const Assignment& point : points) {
    Assignment whole = paths.draw(random);
    for (size_t at = 0; at < point.size(); ++at)
      whole[column_of(factors_[at].variable)] = point[at];
    mender.conform(whole, pinned);
    Assignment path;
    for (const uint32_t variable : space_.axis_variables())
      path.push_back(whole[column_of(variable)]);
    cases.push_back(space_.rows_of(path));
  }
  return cases;
}

}  // namespace gpu_sharding
