#include "ctest/case_labels.h"

#include "base/number.h"
#include "plan/jobs.h"

namespace gpu_sharding {

Strings own_labels_of(const Case& current) {
  Strings labels = current.options().labels;
  if (const ProjectTest* test = current.adopted()) {
    for (std::string& label : test->listed("LABELS")) labels.push_back(std::move(label));
  }
  return labels;
}

std::vector<Strings> labels_of_unlisted(const Matrix& matrix, const Strings& levels) {
  const Strings& own = matrix.options.labels;
  const auto label = host_label(levels);
  if (!label) return {own};
  Strings on_host = own;
  on_host.push_back(*label);
  const Quantity& gpus = matrix.options.gpus;
  const auto sets_gpus = [](const auto& change) { return change.options.gpus != nullptr; };
  if ((gpus && !is_digits(gpus->text)) || has_any(matrix.changes, sets_gpus)) return {own, on_host};
  return {gpus && parse_integer(gpus->text) == 0 ? on_host : own};
}

std::vector<Strings> labels_of_unfit_unlisted(const MatrixPlan& part) {
  const Matrix& matrix = *part.matrix;
  if (part.count_unlisted(lacks_device) == 0 || part.are_unlisted_unwanted) return {};
  std::vector<Strings> lists(2, matrix.options.labels);
  for (const OptionChange& change : matrix.changes) {
    const Strings& added = change.options.labels;
    lists.push_back(matrix.options.labels);
    for (Strings* list : {&lists[1], &lists.back()})
      list->insert(list->end(), added.begin(), added.end());
  }
  return lists;
}

const Strings* CaseLabels::of_enabled(const Case& current, const CasePlan& planned) {
  if (plan_.is_own(planned)) return in_shard(current, planned, planned.shard);
  return labels_for(current, planned, std::nullopt);
}

const Strings* CaseLabels::of_disabled(const Case& current, Skip skip) {
  const Strings*& kept = disabled_[{skip, {&current.options(), current.adopted()}}];
  if (kept != nullptr) return kept;
  Strings& labels = lists_.emplace_back(own_labels_of(current));
  labels.insert(labels.begin(), skip_label(skip));
  return kept = &labels;
}

const Strings* CaseLabels::in_shard(const Case& current, const CasePlan& planned, uint32_t shard) {
  return labels_for(current, planned, shard);
}

const Strings* CaseLabels::labels_for(const Case& current, const CasePlan& planned,
                                      std::optional<uint32_t> own_shard) {
  const Traits traits{own_shard,      planned.levels,
                      planned.large,  xfail_rule(current) != nullptr,
                      planned.on_gpu, {&current.options(), current.adopted()}};
  const Strings*& kept = enabled_[traits];
  if (kept != nullptr) return kept;
  const Sharding& sharding = plan_.settings.sharding;
  Strings& labels = lists_.emplace_back();
  if (traits.shard) labels = level_names(plan_.settings.levels, traits.levels);
  if (traits.shard == kEveryShard) {
    for (const uint32_t shard : sharding.own()) labels.push_back(sharding.label(shard));
  } else if (traits.shard && sharding.labelled) {
    labels.push_back(sharding.label(*traits.shard));
  }
  if (traits.large) labels.emplace_back("large");
  if (traits.xfail) labels.emplace_back("xfail");
  if (const auto label = host_label(plan_.settings.levels); label && !traits.on_gpu)
    labels.push_back(*label);
  for (std::string& label : own_labels_of(current)) labels.push_back(std::move(label));
  return kept = &labels;
}

}  // namespace gpu_sharding
