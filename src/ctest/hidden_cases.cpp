#include "ctest/hidden_cases.h"

#include "ctest/case_labels.h"

namespace gpu_sharding {
namespace {

/// A hidden case has no levels yet. So it is tried in all of them at once, and in each alone, which
/// is what gets through `-LE`.
std::vector<Strings> possible_labels(const Selection& selection, const Strings& own) {
  const Strings& levels = selection.plan->settings.levels;
  std::vector<Strings> lists = {levels};
  for (const std::string& level : levels) lists.push_back({level});
  const Strings shards = selection.shard_labels();
  for (Strings& labels : lists) {
    labels.insert(labels.end(), shards.begin(), shards.end());
    labels.insert(labels.end(), own.begin(), own.end());
  }
  return lists;
}

/// The possible labels of cases, by their own labels.
using LabelGuesses = std::map<Strings, std::vector<Strings>>;

/// Calls `visit(case, possible labels)` for each case that lacks a device.
template <class Visit>
void for_each_case_without_device(const Selection& selection, LabelGuesses& lists,
                                  const Visit& visit) {
  for (const MatrixSelection& matrix : selection.matrices) {
    if (!matrix.lacks_device) continue;
    for_each_case(*selection.plan, *matrix.part, lacks_device,
                  [&](const Case& current, const CasePlan&) {
                    const auto [entry, is_new] = lists.try_emplace(own_labels_of(current));
                    if (is_new) entry->second = possible_labels(selection, entry->first);
                    visit(current, entry->second);
                  });
  }
}

bool asks_for_case_without_device(const Selection& selection, Filters& filters) {
  for (size_t guess = 0; guess <= selection.plan->settings.levels.size(); ++guess) {
    LabelGuesses lists;
    StandIns stand_ins;
    for_each_case_without_device(selection, lists, [&](const Case& current, const auto& labels) {
      stand_ins.push_back({filters.read_names() ? current.test_name() : "", &labels[guess],
                           current.adopted() != nullptr});
    });
    if (filters.let_any_through(stand_ins)) return true;
  }
  return false;
}

Asked asks_for_unlisted(const Matrix& matrix, const std::vector<Strings>& own_labels,
                        const Selection& selection, Filters& filters) {
  std::vector<Strings> lists;
  for (const Strings& own : own_labels) {
    for (Strings& labels : possible_labels(selection, own)) lists.push_back(std::move(labels));
  }
  StandIns stand_ins;
  for (const Strings& labels : lists)
    stand_ins.insert(stand_ins.end(), {{matrix.label, &labels}, {matrix.label + "/", &labels}});
  if (filters.let_any_through(stand_ins)) return Asked::Yes;
  const auto may_select = [&](const Strings& labels) {
    return filters.may_select_below(matrix.label + "/", labels);
  };
  return has_any(lists, may_select) ? Asked::Perhaps : Asked::No;
}

}  // namespace

Asked is_asked_for(const Guard& guard, const Selection& selection, Filters& filters) {
  const Plan& plan = *selection.plan;
  if (guard.kind == Guard::Kind::CannotList) {
    return asks_for_unlisted(*guard.matrix, labels_of_unlisted(*guard.matrix, plan.settings.levels),
                             selection, filters);
  }
  if (guard.kind != Guard::Kind::NoDevice) return Asked::No;
  for (const MatrixPlan& part : plan.matrices) {
    const std::vector<Strings> own = labels_of_unfit_unlisted(part);
    if (!own.empty() && asks_for_unlisted(*part.matrix, own, selection, filters) != Asked::No)
      return Asked::Yes;
  }
  return asks_for_case_without_device(selection, filters) ? Asked::Yes : Asked::No;
}

std::vector<Guard> decoys_for(const Guard& guard, const Selection& selection) {
  std::vector<Guard> decoys;
  const auto add = [&](std::string name, const Strings& labels) {
    decoys.push_back({guard.kind, std::move(name), guard.verdict, guard.message, labels});
  };
  if (guard.kind == Guard::Kind::CannotList) add(guard.matrix->label + "/", guard.labels);
  if (guard.kind != Guard::Kind::NoDevice || guard.verdict != Verdict::Failed) return decoys;

  const Strings& levels = selection.plan->settings.levels;
  for (const std::string& level : levels) {
    Strings labels;
    std::copy_if(guard.labels.begin(), guard.labels.end(), std::back_inserter(labels),
                 [&](const std::string& label) { return label == level || !has(levels, label); });
    add(cat(guard.name, "/", level), labels);
  }
  for (const MatrixPlan& part : selection.plan->matrices) {
    if (!labels_of_unfit_unlisted(part).empty()) throw Error(guard.message);
  }
  LabelGuesses lists;
  for_each_case_without_device(selection, lists, [&](const Case& current, const auto& labels) {
    // CTest would take minutes to load more, only to fail them.
    if (decoys.size() > kMostCasesShown) throw Error(guard.message);
    add(current.test_name(), labels[0]);
  });
  return decoys;
}

}  // namespace gpu_sharding
