#include "plan/sample/pools.h"

#include "plan/sample/joint_set.h"

namespace gpu_sharding {
namespace {

using Owner = std::optional<std::string>;  ///< A group, or nothing for a matrix's own rules.

LevelSet levels_ruled_by(const Owner& owner, const Matrix& matrix) {
  LevelSet levels = 0;
  for (size_t level = 0; level < matrix.levels.size(); ++level) {
    if (matrix.levels[level].group == owner) levels |= level_bit(level);
  }
  return levels;
}

/// Samples the levels that the owner rules, from the members' cases together.
void sample_jointly(const std::string& name, const Owner& owner,
                    const std::vector<MatrixPlan*>& members, const Plan& plan,
                    const Memory& memory) {
  Matrix joint;
  joint.name = name;
  joint.levels.resize(plan.settings.levels.size());
  const auto set = std::make_shared<JointSet>(joint, members);
  MatrixPlan whole{&joint, set, {}};
  std::vector<CaseTexts> texts;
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
    texts.push_back(case_texts(*part, plan.machine));
  }
  sample_levels(
      whole,
      [&](CaseNumber number, size_t level, std::vector<Template> LevelRule::*templates) {
        const auto [member, own] = set->locate(number);
        return texts[member](own, level, templates);
      },
      plan.settings, memory);
  auto sampled = whole.cases.begin();
  for (MatrixPlan* part : members) {
    for (CasePlan& planned : part->cases) planned.levels |= sampled++->levels;
  }
}

}  // namespace

ConstructedPicks sample_own_levels(MatrixPlan& part, const Plan& plan, const Memory& memory,
                                   const Construction& construction) {
  const Matrix& matrix = *part.matrix;
  if (matrix.adopted) {
    sample_jointly(matrix.name, std::nullopt, {&part}, plan, memory);
    return {};
  }
  const CaseTexts texts = case_texts(part, plan.machine);
  if (!matrix.shares_a_pool())
    return sample_levels(part, texts, plan.settings, memory, construction);
  MatrixPlan own = part;
  const LevelSet ruled = levels_ruled_by(std::nullopt, matrix);
  for (CasePlan& planned : own.cases) planned.pools &= ruled;
  ConstructedPicks constructed = sample_levels(own, texts, plan.settings, memory, construction);
  for (size_t at = 0; at < own.cases.size(); ++at) part.cases[at].levels = own.cases[at].levels;
  return constructed;
}

void sample_pools(Plan& plan, const std::vector<bool>& is_sampled, const Memory& memory) {
  ErrorCollector errors;
  std::map<std::string, std::vector<MatrixPlan*>> groups;
  for (size_t at = 0; at < plan.matrices.size(); ++at) {
    MatrixPlan& part = plan.matrices[at];
    if (!is_sampled[at]) errors.attempt([&] { sample_own_levels(part, plan, memory); });
    for (const LevelRule& rule : part.matrix->levels) {
      if (!rule.group) continue;
      std::vector<MatrixPlan*>& members = groups[*rule.group];
      if (members.empty() || members.back() != &part) members.push_back(&part);
    }
  }
  for (const auto& group : groups)
    errors.attempt([&] { sample_jointly(group.first, group.first, group.second, plan, memory); });
  errors.throw_if_any();
}

}  // namespace gpu_sharding
