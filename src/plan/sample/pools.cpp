#include "plan/sample/pools.h"

#include "plan/sample/joint_set.h"
#include "plan/sample/levels.h"

namespace gpu_sharding {
namespace {

using Owner = std::optional<std::string>;  ///< A group, or nothing for a matrix's own rules.

Strings per_values_of(Case& current, const MatrixPlan& part, size_t level, CaseNumber number) {
  current.seek(number);
  current.bind(part.cases[number].group);
  Strings values;
  for (const Template& parameter : part.matrix->levels[level].per)
    values.push_back(current.expand(parameter));
  return values;
}

LevelSet levels_ruled_by(const Owner& owner, const Matrix& matrix) {
  LevelSet levels = 0;
  for (size_t level = 0; level < matrix.levels.size(); ++level) {
    if (matrix.levels[level].group == owner) levels |= level_bit(level);
  }
  return levels;
}

/// Samples the levels that the owner rules, from the members' cases together.
void sample_jointly(const std::string& name, const Owner& owner,
                    const std::vector<MatrixPlan*>& members, const Plan& plan) {
  Matrix joint;
  joint.name = name;
  joint.levels.resize(plan.settings.levels.size());
  const auto set = std::make_shared<JointSet>(joint, members);
  MatrixPlan whole{&joint, set, {}};
  std::vector<Case> cursors;
  for (const MatrixPlan* part : members) {
    const LevelSet ruled = levels_ruled_by(owner, *part->matrix);
    for (size_t level = 0; level < joint.levels.size(); ++level) {
      if ((ruled & level_bit(level)) != 0) joint.levels[level] = part->matrix->levels[level];
    }
    for (CasePlan planned : part->cases) {
      planned.levels &= ruled;
      planned.pools &= ruled;
      whole.cases.push_back(planned);
    }
    cursors.emplace_back(*part->set, plan.machine);
  }
  sample_levels(
      whole,
      [&](size_t level, CaseNumber number) {
        const auto [member, own] = set->locate(number);
        return per_values_of(cursors[member], *members[member], level, own);
      },
      plan.settings);
  auto sampled = whole.cases.begin();
  for (MatrixPlan* part : members) {
    for (CasePlan& planned : part->cases) planned.levels |= sampled++->levels;
  }
}

void sample_alone(MatrixPlan& part, const Plan& plan) {
  const Matrix& matrix = *part.matrix;
  if (matrix.adopted) return sample_jointly(matrix.name, std::nullopt, {&part}, plan);
  Case current(*part.set, plan.machine);
  const PerValues per_values = [&](size_t level, CaseNumber number) {
    return per_values_of(current, part, level, number);
  };
  const auto is_shared = [](const LevelRule& rule) { return rule.group.has_value(); };
  if (std::none_of(matrix.levels.begin(), matrix.levels.end(), is_shared))
    return sample_levels(part, per_values, plan.settings);
  MatrixPlan own = part;
  const LevelSet ruled = levels_ruled_by(std::nullopt, matrix);
  for (CasePlan& planned : own.cases) planned.pools &= ruled;
  sample_levels(own, per_values, plan.settings);
  for (size_t at = 0; at < own.cases.size(); ++at) part.cases[at].levels = own.cases[at].levels;
}

}  // namespace

void sample_pools(Plan& plan) {
  ErrorCollector errors;
  std::map<std::string, std::vector<MatrixPlan*>> groups;
  for (MatrixPlan& part : plan.matrices) {
    errors.attempt([&] { sample_alone(part, plan); });
    for (const LevelRule& rule : part.matrix->levels) {
      if (!rule.group) continue;
      std::vector<MatrixPlan*>& members = groups[*rule.group];
      if (members.empty() || members.back() != &part) members.push_back(&part);
    }
  }
  for (const auto& group : groups)
    errors.attempt([&] { sample_jointly(group.first, group.first, group.second, plan); });
  errors.throw_if_any();
}

}  // namespace gpu_sharding
