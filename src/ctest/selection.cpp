#include "ctest/selection.h"

#include "base/hash.h"
#include "ctest/case_labels.h"
#include "ctest/guards.h"
#include "plan/jobs.h"

namespace gpu_sharding {
namespace {

bool lacks_device(const CasePlan& planned) {
  return planned.barred == Skip::Arch || planned.barred == Skip::Resources;
}

/// A fixture's set-up or clean-up stays enabled outside its levels and shard, so that CTest can
/// pull it in for the tests that need it.
bool serves_as_fixture(const Matrix& matrix, const CasePlan& planned) {
  return !planned.barred && matrix.options.serves_fixture();
}

bool asks_for_case_without_device(const Selection& selection, const Filters& filters) {
  const Plan& plan = *selection.plan;
  bool asked = false;
  for (const MatrixPlan& part : plan.matrices) {
    Strings labels = selection.shard_labels();
    for (const Strings* more : {&plan.settings.levels, &part.matrix->options.labels})
      labels.insert(labels.end(), more->begin(), more->end());
    if (!filters.matches_labels(labels)) continue;
    for_each_case(
        plan, part, [&](const CasePlan& planned) { return !asked && lacks_device(planned); },
        [&](const Case& current, const CasePlan&) {
          asked = filters.matches_name(current.name());
        });
  }
  return asked;
}

/// Returns a selection that has its counts and its guards, and no cases yet.
Selection survey(const Plan& plan, const Invocation& invocation) {
  Selection selection;
  selection.plan = &plan;
  selection.tally = tally_of(plan);
  selection.levels_of_shard.resize(plan.settings.sharding.count);
  bool any_lacks_device = false;
  for (const MatrixPlan& part : plan.matrices) {
    MatrixSelection matrix{&part};
    for (const CasePlan& planned : part.cases) {
      matrix.can_run = matrix.can_run || !planned.barred;
      matrix.runs_here = matrix.runs_here || !plan.skip_of(planned);
      matrix.lacks_device = matrix.lacks_device || lacks_device(planned);
      if (plan.runs_in_some_shard(planned))
        selection.levels_of_shard[planned.shard] |= planned.levels;
    }
    any_lacks_device = any_lacks_device || matrix.lacks_device;
    selection.matrices.push_back(matrix);
  }
  selection.has_no_usable_device = any_lacks_device && (selection.tally.fitting_gpu_cases == 0 ||
                                                        plan.machine.has_lost_a_vendor());
  selection.asks_for_case_without_device =
      selection.has_no_usable_device && invocation.filters &&
      asks_for_case_without_device(selection, *invocation.filters);
  selection.guards = guards_for(selection, invocation);
  return selection;
}

/// Fills in the cases of one matrix.
class CaseSelector {
 public:
  CaseSelector(Selection& selection, MatrixSelection& matrix, const Invocation& invocation)
      : selection_(selection),
        matrix_(matrix),
        plan_(*selection.plan),
        part_(*matrix.part),
        invocation_(invocation),
        labels_(plan_, *part_.matrix, invocation.filters, selection.label_lists) {}

  /// With `narrows`, cases that the filters would drop are not registered.
  void select(bool deselects, bool narrows) {
    narrows_ = narrows && !part_.matrix->options.serves_fixture();
    const auto is_enabled = [&](const CasePlan& planned) {
      return !plan_.skip_of(planned) || serves_as_fixture(*part_.matrix, planned);
    };
    for_each_case(
        plan_, part_,
        [&](const CasePlan& planned) {
          return !deselects || plan_.runs_in_some_shard(planned) || is_enabled(planned);
        },
        [&](const Case& current, const CasePlan& planned) {
          matches_name_.reset();
          if (plan_.runs_in_some_shard(planned)) expect(current, planned);
          if (is_enabled(planned)) {
            register_enabled(current, planned);
          } else if (!deselects) {
            register_disabled(current, plan_.skip_of(planned).value_or(Skip::Shard));
          }
        });
  }

  void select_named(const std::set<std::string>& names) {
    for_each_case(
        plan_, part_, [](const CasePlan&) { return true; },
        [&](const Case& current, const CasePlan& planned) {
          if (names.count(current.name()) == 0 && !serves_as_fixture(*part_.matrix, planned))
            return;
          if (planned.barred) {
            throw Error(
                cat("cannot rerun ", current.name(), ": it is now ", skip_label(*planned.barred)),
                "use the GPU_SHARDING_* settings and the devices of the run that failed; if a rule "
                "has changed, start a new run");
          }
          matrix_.registered.push_back(
              {current.number(), labels_.of_enabled(current, planned).list});
        });
  }

  const std::set<uint32_t>& matched_shards() const { return labels_.matched_shards(); }

 private:
  void expect(const Case& current, const CasePlan& planned) {
    const CaseLabels::Match labels = labels_.in_own_shards(current, planned);
    if (!labels.passes) return;
    if (invocation_.filters && matches_name(current)) selection_.matches_a_case = true;
    if (!passes_name_filters(current)) return;
    matrix_.expected.push_back({current.number(), labels.list});
    selection_.expected_hash = scramble(selection_.expected_hash ^ planned.name_hash);
  }

  void register_enabled(const Case& current, const CasePlan& planned) {
    const CaseLabels::Match labels = labels_.of_enabled(current, planned);
    if (narrows_ && !labels.passes) return;
    // A case of a batch stays, because -R may name the batch instead of the case.
    if (narrows_ && !passes_name_filters(current) && batch_limit(plan_, current) == 1) return;
    matrix_.registered.push_back(
        {current.number(), labels.list, true, passes_name_filters(current)});
  }

  void register_disabled(const Case& current, Skip skip) {
    const CaseLabels::Match labels = labels_.of_disabled(skip);
    if (narrows_ && !(labels.passes && passes_name_filters(current))) return;
    matrix_.registered.push_back({current.number(), labels.list, false});
  }

  /// Under `--rerun-failed`, CTest goes by numbers and not by names.
  bool passes_name_filters(const Case& current) {
    return invocation_.reruns_failed || matches_name(current);
  }

  bool matches_name(const Case& current) {
    const auto& filters = invocation_.filters;
    if (!filters || !filters->has_name_patterns()) return true;
    if (!matches_name_) matches_name_ = filters->matches_name(current.name());
    return *matches_name_;
  }

  Selection& selection_;
  MatrixSelection& matrix_;
  const Plan& plan_;
  const MatrixPlan& part_;
  const Invocation& invocation_;
  CaseLabels labels_;
  bool narrows_ = false;
  std::optional<bool> matches_name_;  ///< The answer for the current case, once it is known.
};

}  // namespace

Strings Selection::shard_labels() const {
  const Sharding& sharding = plan->settings.sharding;
  Strings labels;
  if (!sharding.labelled) return labels;
  for (const uint32_t shard : sharding.own()) labels.push_back(sharding.label(shard));
  return labels;
}

Selection select_cases(const Plan& plan, const Invocation& invocation) {
  Selection selection = survey(plan, invocation);
  // CTest's time to load is quadratic in what is registered, whatever its filters then select.
  const bool narrows =
      plan.case_count() > kMostCasesShown && invocation.filters && !invocation.reruns_failed;
  const bool deselects = plan.deselects();
  std::set<uint32_t> matched_shards;
  for (MatrixSelection& matrix : selection.matrices) {
    CaseSelector selector(selection, matrix, invocation);
    selector.select(deselects, narrows);
    matched_shards.insert(selector.matched_shards().begin(), selector.matched_shards().end());
  }
  selection.shards.assign(matched_shards.begin(), matched_shards.end());
  if (selection.shards.empty()) selection.shards = plan.settings.sharding.own();
  return selection;
}

Selection select_for_rerun(const Plan& plan, const Invocation& invocation,
                           const std::set<std::string>& names) {
  Selection selection = survey(plan, invocation);
  for (MatrixSelection& matrix : selection.matrices)
    CaseSelector(selection, matrix, invocation).select_named(names);
  return selection;
}

}  // namespace gpu_sharding
