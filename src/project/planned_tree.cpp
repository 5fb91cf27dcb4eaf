#include "project/planned_tree.h"

#include "declare/declare.h"
#include "plan/idle_changes.h"
#include "project/devices.h"
#include "project/discovery.h"
#include "project/sample_memory.h"

namespace gpu_sharding {

PlannedTree::PlannedTree(TreeLocation location, const Settings& settings)
    : location_(std::move(location)) {
  read_generated(location_, settings.configuration);
  const bool has_configuration = settings.is_configuration_given || manifest().multi_config;
  survey_ = read_project_tests(location_, has_configuration ? settings.configuration : "");
  // A driver's libraries can be replaced without a reboot, which the probe's cache does not notice.
  const Probing probing = settings.reuse.empty() ? Probing::Cached : Probing::Fresh;
  const Machine machine = make_machine(gather_profile(settings, manifest(), probing), settings);
  suite_ = declare_suite(manifest(), settings,
                         discover_everything(location_.folder, settings.list_timeout, machine));
  if (survey_) suite_.plain_tests += survey_->other_tests;
  plan_ = plan_for(machine, settings);
}

PlannedTree::PlannedTree(const TreeLocation& location, const Overrides& overrides,
                         const std::function<void(Plan&)>& list_more)
    : PlannedTree(location,
                  with_scheduled_shard(gather_planning_settings(location.manifest, overrides))) {
  plain_run_.invocation.filtering = Invocation::Filtering::None;
  plain_run_.folder = location_.folder;
  plain_run_.directory = plain_run_.start_directory =
      manifest().directories.empty() ? manifest().binary_dir
                                     : manifest().directories[location_.directory].binary_dir;
  if (plan_.settings.is_configuration_given)
    plain_run_.configuration = plan_.settings.configuration;
  if (survey_) plain_run_.search_path = survey_->search_path;
  list_more(plan_);
  Filters none(plain_run_.invocation, {});
  if (needs_fitting()) fit(plain_run_, none, std::nullopt);
}

CaseNumbers PlannedTree::cases_asked_for(Filters& filters) const {
  CaseNumbers asked;
  for (const MatrixSelection& matrix : select_cases(plan_, filters).matrices) {
    asked.emplace_back();
    for (const SelectedCase& selected : matrix.expected) asked.back().push_back(selected.number);
  }
  return asked;
}

size_t PlannedTree::resume(const CTestRun& run, Filters& filters, const ResumablePasses& earlier) {
  if (!reuser_) reuser_.emplace(plan_, manifest(), run, std::nullopt);
  return reuser_->mark_resumed(plan_, cases_asked_for(filters), earlier);
}

void PlannedTree::fit(const CTestRun& run, Filters& filters,
                      const std::optional<std::string>& start) {
  const CaseNumbers asked = cases_asked_for(filters);
  if (!plan_.settings.reuse.empty())
    reuser_.emplace(plan_, manifest(), run, start).mark(plan_, asked);
  fit_to_run(plan_, suite_, asked, !filters.are_known());
}

void PlannedTree::record_reuse(const Selection& selection, const std::string& journal) {
  if (reuser_) reuser_->record(selection, journal);
}

std::optional<std::string> PlannedTree::explain_reuse(FoundCase found) {
  const CasePlan& planned = found.part->cases[found.number];
  if (!reuser_ || (planned.levels == 0 && planned.cut != Skip::Budget)) return std::nullopt;
  Case current(*found.part->set, plan_.machine, found.number);
  current.bind(planned.group);
  return reuser_->explain(current, planned);
}

Plan PlannedTree::plan_with(const Settings& settings) const {
  return plan_for(make_machine(gather_profile(settings, manifest(), Probing::Cached), settings),
                  settings);
}

Plan PlannedTree::plan_for(const Machine& machine, const Settings& settings) const {
  Plan plan = make_plan(suite_, machine, settings, memory_in(location_.folder));
  refuse_idle_changes(plan);
  cut_to_directories(
      plan, [&](size_t directory) { return manifest().is_within(directory, location_.directory); });
  return plan;
}

std::vector<const ProjectTest*> PlannedTree::doubled_tests() const {
  std::vector<const ProjectTest*> tests;
  for (const MatrixPlan& part : plan_.matrices) {
    if (!survey_ || !part.matrix->adopted) continue;
    for_each_case(
        plan_, part, [](const CasePlan&) { return true; },
        [&](const Case& current, const CasePlan&) { tests.push_back(current.adopted()); });
  }
  return tests;
}

std::vector<Error> PlannedTree::listing_failures() const {
  std::vector<Error> errors;
  for (const MatrixPlan& part : plan_.matrices) {
    if (const auto& failure = part.matrix->listing_failure) errors.push_back(failure->error);
  }
  return errors;
}

}  // namespace gpu_sharding
