#include "plan/space/examples.h"

#include "cover/mender.h"
#include "plan/space/translator.h"

namespace gpu_sharding {

void add_example_of_each_row(CaseList& cases, Space& space, Diagram set) {
  const Paths paths = space.paths(set);
  const TupleIndex index(paths.sizes(), 1);
  std::vector<bool> is_missing = occurring_tuples(paths, index);
  Random random(0);
  Mender mender(paths, random);
  std::vector<uint8_t> pinned(paths.columns());
  Assignment path;
  for (uint32_t number = 0; number < index.size(); ++number) {
    if (!is_missing[number]) continue;
    if (path.empty()) path = paths.draw(random);
    mender.insert(index.tuple(number), 1, path, pinned);
    index.for_row(path.data(), [&](uint32_t own, const Tuple::Parts&) { is_missing[own] = false; });
    cases.add(space.rows_of(path));
  }
}

void add_example_of_each_text(CaseList& cases, const Matrix& matrix, const Machine& machine,
                              const std::vector<Template>& templates, size_t most) {
  Space space(matrix);
  Translator translator(space, machine, 0);
  const auto [all, open] = classify(space, machine);
  Diagram classes = space.diagrams().only_in(open, all);
  const auto is_own_to_a_launch = [](const Node& node) {
    return is_case_value(node) ||
           (node.kind == Node::Kind::Local && has(launch_names(true, true), node.name));
  };
  for (const Template& text : templates) {
    for (const Expression* field : text.fields()) {
      if (!any_node(field->root, is_own_to_a_launch))
        classes = refine(space.diagrams(), classes, translator.texts(*field, open));
    }
  }
  const Paths paths = space.paths(classes);
  if (paths.count_endings() > most) throw TooTangled();
  for (const Paths::Ending& ending : paths.endings()) cases.add(space.rows_of(ending.example));
}

bool may_hold_anywhere(const Expression& condition, const Matrix& matrix, const Machine& machine) {
  try {
    Space space(matrix);
    for (size_t group = 0; group < std::max<size_t>(machine.groups.size(), 1); ++group) {
      const Diagram truth = Translator(space, machine, group).truth(condition, Diagrams::kYes);
      if (space.diagrams().where_is(truth, Diagrams::kYes) != Diagrams::kNo) return true;
    }
    return false;
  } catch (const TooTangled&) {
    return true;
  }
}

}  // namespace gpu_sharding
