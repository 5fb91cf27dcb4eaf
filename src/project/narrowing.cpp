#include "project/narrowing.h"

#include "launch/case.h"
#include "launch/foreground.h"
#include "launch/free_devices.h"
#include "os/files.h"
#include "plan/apply_rules.h"
#include "plan/jobs.h"
#include "plan/space/classes.h"
#include "plan/space/pruning.h"
#include "plan/space/translator.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

/// The cases that may run to narrow a failure: those that no rule bars. Large cases and those that
/// are expected to fail are among them only if the failure is one too.
class Neighbourhood {
 public:
  Neighbourhood(const Plan& plan, const Case& start, bool is_large)
      : matrix_(start.matrix()),
        machine_(plan.machine),
        settings_(plan.settings),
        spares_xfail_(xfail_rule(start) == nullptr) {
    settings_.large = is_large ? LargeCases::Include : LargeCases::Exclude;
  }

  Paths paths(const Space& space) const {
    std::optional<Paths> found;
    try {
      if (is_worth_diagrams(matrix_)) naming_if_tangled(matrix_, [&] { found = by_diagrams(); });
    } catch (const TooTangled&) {
      if (matrix_.combination_count() > kMostCases) throw;
    }
    return found ? std::move(*found) : by_walking(space);
  }

 private:
  Paths by_diagrams() const {
    Census census(matrix_, machine_, settings_);
    Diagrams& diagrams = census.space().diagrams();
    Diagram set = census.set([](const CasePlan& planned) { return !planned.barred; });
    Translator translator(census.space(), machine_, 0);
    for (const XfailRule& rule : matrix_.xfail) {
      if (!spares_xfail_ || !rule.condition.when) continue;
      set = diagrams.only_in(
          set, diagrams.where_is(translator.truth(*rule.condition.when, set), Diagrams::kNo));
    }
    return census.space().paths(set);
  }

  Paths by_walking(const Space& space) const {
    const MatrixPlan part = apply_rules(every_combination(matrix_), machine_, settings_);
    std::vector<uint32_t> values;
    Case current(*part.set, machine_);
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      current.seek(number);
      current.bind(part.cases[number].group);
      if (part.cases[number].barred || (spares_xfail_ && xfail_rule(current) != nullptr)) continue;
      for (const uint32_t value : space.path_of(current.rows())) values.push_back(value);
    }
    std::vector<uint32_t> sizes;
    for (const uint32_t axis : space.axes())
      sizes.push_back(static_cast<uint32_t>(matrix_.axes[axis].rows()));
    return paths_of(sizes, values);
  }

  const Matrix& matrix_;
  const Machine& machine_;
  Settings settings_;
  bool spares_xfail_;
};

std::vector<NarrowedAxis> axes_of(const Space& space) {
  std::vector<NarrowedAxis> axes;
  for (const uint32_t axis : space.axes()) {
    std::vector<AxisQuantity> parameters;
    for (const Parameter& parameter : space.matrix().parameters) {
      if (parameter.axis != axis) continue;
      parameters.push_back({parameter.name, {}});
      for (uint32_t value = 0; value < parameter.cells.size(); ++value)
        parameters.back().values.push_back(parameter.cells[space.row_of(axis, value)].value);
    }
    axes.emplace_back(axis, std::move(parameters));
  }
  return axes;
}

/// Returns the case's name, or if that would fill several lines, how it differs from the start.
std::string short_name(const Case& current, const Case& start) {
  constexpr size_t kLongestName = 150;
  constexpr size_t kMostDifferences = 8;
  if (current.name().size() <= kLongestName) return current.name();
  Strings labels;
  for (size_t axis = 0; axis < current.rows().size(); ++axis) {
    if (current.row(axis) != start.row(axis))
      labels.push_back(current.matrix().axes[axis].labels[current.row(axis)].substr(1));
  }
  return labels.empty() ? "your case"
                        : "your case with " + join(shortened(labels, kMostDifferences), ", ");
}

/// A case whose program is not built says nothing about the fault, so it counts as skipped. One
/// that is expected to fail is judged as any other, because its failure is what is sought.
Outcome run_on_free_devices(Job job) {
  if (const auto obstacle = why_variant_cannot_run(job)) return {Verdict::Skipped, *obstacle};
  const std::string program = job.process_of(0).command[0];
  if (contains(program, "/") && !os::is_executable(os::absolute_path(program, job.directory)))
    return {Verdict::Skipped, cat(program, " cannot be started; is it built?")};
  const DeviceChoice choice = give_free_devices(job);
  job.xfail.reset();
  return run_unseen(std::move(job));
}

}  // namespace

NarrowedCase narrow_case(PlannedTree& tree, const std::string& name, size_t most_runs,
                         const Sink& tell) {
  const FoundCase found = find_named_case(tree, name, tell);
  const Plan& plan = tree.plan();
  const Matrix& matrix = *found.part->matrix;
  Case start(*found.part->set, plan.machine, found.number);
  start.bind(found.part->cases[found.number].group);
  job_of_case(tree, start);  // This refuses a case that a rule bars.
  if (matrix.combination_count() == 1) {
    throw Error(cat(name, " is the only case of its matrix, so there is nothing to narrow"),
                "'gpu-sharding run' runs it");
  }
  const Space space(matrix);
  const Paths paths =
      Neighbourhood(plan, start, found.part->cases[found.number].large).paths(space);
  const auto name_of = [&](const Assignment& path) {
    return Case(*one_combination(matrix, space.rows_of(path)), plan.machine).name();
  };
  NarrowedCase narrowed{name, matrix.name};
  const auto run = [&, runs = size_t{0}](const Assignment& path) mutable {
    const auto set = one_combination(matrix, space.rows_of(path));
    const Case current(*set, plan.machine);
    Job job = job_of_case(tree, current);
    const Outcome outcome = run_on_free_devices(std::move(job));
    const std::string note = outcome.note.substr(0, outcome.note.find('\n'));
    if (++runs == 1) narrowed.note = note;
    if (outcome.verdict == Verdict::Failed) narrowed.ways_of_failing.insert(note);
    if (outcome.verdict == Verdict::Skipped) ++narrowed.skipped_runs;
    tell(printable(cat("run ", runs, ": ", verdict_name(outcome.verdict), "  ",
                       short_name(current, start), "\n")));
    if (outcome.verdict == Verdict::Skipped) return Finding::Unknown;
    return outcome.verdict == Verdict::Failed ? Finding::Fails : Finding::Passes;
  };
  Trials trials(run, most_runs);
  narrowed.found = narrow_failure(paths, axes_of(space), space.path_of(start.rows()), trials);
  if (narrowed.found.smallest) narrowed.smallest = name_of(*narrowed.found.smallest);
  if (narrowed.found.other) narrowed.other = name_of(*narrowed.found.other);
  return narrowed;
}

}  // namespace gpu_sharding
