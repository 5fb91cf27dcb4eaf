#include "ctest/selection.h"

#include "ctest/case_labels.h"

namespace gpu_sharding {
namespace {

/// Returns a selection that has its counts, and no cases yet.
Selection survey(const Plan& plan) {
  Selection selection;
  selection.plan = &plan;
  selection.tally = tally_of(plan);
  selection.levels_of_shard.resize(plan.settings.sharding.count);
  for (const MatrixPlan& part : plan.matrices) {
    MatrixSelection matrix{&part};
    for (const CasePlan& planned : part.cases) {
      matrix.lacks_device = matrix.lacks_device || lacks_device(planned);
      if (plan.runs_in_some_shard(planned))
        selection.levels_of_shard[planned.shard] |= planned.levels;
    }
    selection.matrices.push_back(matrix);
  }
  selection.has_no_usable_device = lacks_usable_device(plan, selection.tally);
  return selection;
}

/// Fills in a selection's cases and shards.
class CaseSelector {
 public:
  CaseSelector(Selection& selection, Filters& filters)
      : selection_(selection),
        plan_(*selection.plan),
        filters_(filters),
        labels_(plan_, selection.label_lists) {}

  void select() {
    const Sharding& sharding = plan_.settings.sharding;
    selection_.shards = sharding.own();
    const CasesByMatrix passing = running_cases_let_through(sharding.chosen);
    if (!sharding.chosen && filters_.narrow()) narrow_shards(passing);
    // A filter on a shard's label says which shard this start is, and not which cases the run
    // wants.
    const bool has_all_asked = sharding.chosen || selection_.shards.size() == sharding.count;
    CasesByMatrix expected =
        has_all_asked ? passing : running_cases_let_through(selection_.shards[0]);

    // CTest's time to load is quadratic in what is registered, whatever its filters then select.
    const bool narrows = plan_.case_count() > kMostCasesShown && filters_.narrow();
    CasesByMatrix disabled(plan_.matrices.size());
    if (!plan_.deselects()) disabled = disabled_cases(narrows);
    for (size_t matrix = 0; matrix < plan_.matrices.size(); ++matrix) {
      selection_.matrices[matrix].expected = std::move(expected[matrix]);
      register_cases(matrix, passing[matrix], std::move(disabled[matrix]), narrows);
    }
  }

 private:
  using Cases = std::vector<SelectedCase>;
  using CasesByMatrix = std::vector<Cases>;
  using LabelsOf = std::function<const Strings*(const Case&, const CasePlan&)>;

  bool is_enabled(const CasePlan& planned) const {
    // Where CTest cannot be asked, only a test can show that it selects a reused case.
    return planned.is_on_call ||
           (filters_.are_known() ? !plan_.skip_of(planned) : plan_.is_own(planned));
  }

  /// Returns the wanted cases with their labels. With `asks`, only those that get through.
  template <class Wanted>
  CasesByMatrix gather(const Wanted& wanted, const LabelsOf& labels_of, bool asks) {
    StandIns stand_ins;
    std::vector<std::pair<uint32_t, CaseNumber>> places;
    for (uint32_t matrix = 0; matrix < plan_.matrices.size(); ++matrix) {
      const MatrixPlan& part = plan_.matrices[matrix];
      for_each_case(plan_, part, wanted, [&](const Case& current, const CasePlan& planned) {
        stand_ins.push_back({asks && filters_.read_names() ? current.test_name() : "",
                             labels_of(current, planned), current.adopted() != nullptr});
        places.emplace_back(matrix, current.number());
      });
    }
    const std::vector<bool> passes =
        asks ? filters_.let_through(stand_ins) : std::vector<bool>(places.size(), true);
    CasesByMatrix cases(plan_.matrices.size());
    for (size_t at = 0; at < places.size(); ++at) {
      if (passes[at]) cases[places[at].first].push_back({places[at].second, stand_ins[at].labels});
    }
    return cases;
  }

  /// Asks about the cases of every shard, as if they were in `shard`, or else in their own.
  CasesByMatrix running_cases_let_through(std::optional<uint32_t> shard) {
    return gather([&](const CasePlan& planned) { return plan_.runs_in_some_shard(planned); },
                  [&](const Case& current, const CasePlan& planned) {
                    return labels_.in_shard(current, planned, shard.value_or(planned.shard));
                  },
                  true);
  }

  CasesByMatrix disabled_cases(bool narrows) {
    return gather([&](const CasePlan& planned) { return !is_enabled(planned); },
                  [&](const Case& current, const CasePlan& planned) {
                    return labels_.of_disabled(current,
                                               plan_.skip_of(planned).value_or(Skip::Shard));
                  },
                  narrows);
  }

  /// Under `all/N`, keeps the shards whose labels the filters let through. A shard without a
  /// passing case may only be empty, so one passing case is tried with each shard's label.
  void narrow_shards(const CasesByMatrix& passing) {
    std::set<uint32_t> shards;
    for (size_t matrix = 0; matrix < passing.size(); ++matrix) {
      for (const SelectedCase& selected : passing[matrix])
        shards.insert(plan_.matrices[matrix].cases[selected.number].shard);
    }
    const uint32_t count = plan_.settings.sharding.count;
    if (count == 1 || shards.size() == count) return;
    const CasesByMatrix examples =
        shards.empty() ? running_cases_let_through(CaseLabels::kEveryShard) : passing;
    size_t matrix = 0;
    while (matrix < examples.size() && examples[matrix].empty()) ++matrix;
    if (matrix == examples.size()) return;
    const MatrixPlan& part = plan_.matrices[matrix];
    Case example(*part.set, plan_.machine, examples[matrix][0].number);
    const CasePlan& planned = part.cases[example.number()];
    example.bind(planned.group);
    StandIns stand_ins;
    for (uint32_t shard = 0; shard < count; ++shard)
      stand_ins.push_back({example.test_name(), labels_.in_shard(example, planned, shard),
                           example.adopted() != nullptr});
    const std::vector<bool> passes = filters_.let_through(stand_ins);
    for (uint32_t shard = 0; shard < count; ++shard) {
      if (passes[shard]) shards.insert(shard);
    }
    if (!shards.empty()) selection_.shards.assign(shards.begin(), shards.end());
  }

  void register_cases(size_t matrix, const Cases& passing, Cases cases, bool narrows) {
    const MatrixPlan& part = plan_.matrices[matrix];
    for (SelectedCase& selected : cases) selected.enabled = false;
    const auto disabled = static_cast<std::ptrdiff_t>(cases.size());
    // A case that may be in a batch stays, because a filter may name the batch instead.
    const bool has_harness_batches =
        part.matrix->harness &&
        (plan_.settings.batch ? plan_.settings.batch > 1U : part.matrix->has_batches());
    const bool keeps_all =
        !narrows || filters_.may_name_batch() || (filters_.read_names() && has_harness_batches);
    Case current(*part.set, plan_.machine);
    auto next = passing.begin();
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      const bool passes = next != passing.end() && next->number == number;
      const CasePlan& planned = part.cases[number];
      if (passes && plan_.skip_of(planned) == Skip::Reused)
        selection_.matrices[matrix].reused.push_back(*next);
      if (passes) ++next;
      if (!(passes || keeps_all || planned.serves_fixture) || !is_enabled(planned)) continue;
      current.seek(number);
      current.bind(planned.group);
      cases.push_back(
          {number, labels_.of_enabled(current, planned), true, passes || planned.serves_fixture});
    }
    std::inplace_merge(cases.begin(), cases.begin() + disabled, cases.end(),
                       [](const auto& a, const auto& b) { return a.number < b.number; });
    selection_.matrices[matrix].registered = std::move(cases);
  }

  Selection& selection_;
  const Plan& plan_;
  Filters& filters_;
  CaseLabels labels_;
};

}  // namespace

size_t Selection::count_cases_to_run(bool all) const {
  size_t count = 0;
  for (const MatrixSelection& matrix : matrices) {
    if (matrix.part->matrix->adopted) continue;
    for (const SelectedCase& selected : matrix.registered)
      count += selected.enabled && (all || selected.passes_filters) ? 1U : 0U;
  }
  return count;
}

Strings Selection::shard_labels() const {
  const Sharding& sharding = plan->settings.sharding;
  Strings labels;
  if (!sharding.labelled) return labels;
  for (const uint32_t shard : sharding.own()) labels.push_back(sharding.label(shard));
  return labels;
}

Selection select_cases(const Plan& plan, Filters& filters) {
  Selection selection = survey(plan);
  CaseSelector(selection, filters).select();
  return selection;
}

Selection select_for_rerun(const Plan& plan, const std::set<std::string>& names) {
  Selection selection = survey(plan);
  for (MatrixSelection& matrix : selection.matrices) {
    const MatrixPlan& part = *matrix.part;
    CaseLabels labels(plan, selection.label_lists);
    for_each_case(
        plan, part, [](const CasePlan&) { return true; },
        [&](const Case& current, const CasePlan& planned) {
          if (names.count(current.name()) + names.count(current.test_name()) == 0 &&
              (!planned.serves_fixture || planned.barred))
            return;
          if (planned.barred) {
            throw Error(
                cat("cannot rerun ", current.name(), ": it is now ", skip_label(*planned.barred)),
                "use the GPU_SHARDING_* settings and the devices of the run that failed; if a rule "
                "has changed, start a new run");
          }
          matrix.registered.push_back({current.number(), labels.of_enabled(current, planned)});
        });
  }
  return selection;
}

}  // namespace gpu_sharding
