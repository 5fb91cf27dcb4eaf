#include "project/registration.h"

#include "base/number.h"
#include "ctest/batch_test.h"
#include "ctest/interception.h"
#include "ctest/own_scheme.h"
#include "ctest/rerun.h"
#include "ctest/resources.h"
#include "ctest/script.h"
#include "ctest/second_ctest.h"
#include "ctest/start_journal.h"
#include "project/planned_tree.h"
#include "project/policy.h"
#include "project/resumption.h"
#include "report/adoption.h"
#include "report/locate.h"
#include "report/summary.h"
#include "results/merged.h"

namespace gpu_sharding {
namespace {

/// What `--rerun-failed` needs to know of the latest run's starts in this tree.
struct LatestRun {
  Strings failures;   ///< These cases failed with this build, in a start in this directory.
  Programs programs;  ///< It names every program that the starts ran.
};

LatestRun latest_run(const std::string& results, const JournalHeader& now) {
  LatestRun latest;
  // Version 1 does not record the tree.
  const auto is_here = [&](const JournalHeader& start) {
    return start.version == 1 ? start.host == now.host
                              : start.has_place_of(now) && start.build_name == now.build_name;
  };
  try {
    // Another configuration of this tree may have run since.
    FoundJournals found = find_journals({results});
    const auto is_of_other_build = [&](const JournalFile& file) {
      return file.header.has_place_of(now) && !is_here(file.header);
    };
    erase_where(found.files, is_of_other_build);
    if (found.files.empty()) return {};
    JournalReader reader;
    const Run run = choose_run(std::move(found), {}, std::nullopt,
                               [&](const JournalFile& file) { return reader.read(file); });
    for (const Lane& lane : merge_run(run).lanes) {
      for (const MergedCase& entry : lane.cases) {
        const Attempt* attempt = entry.history.decisive();
        if (attempt == nullptr || !is_here(*attempt->start)) continue;
        for (const auto& [name, identity] : attempt->programs()) {
          if (attempt->start->version > 1) latest.programs.emplace(name, "");
        }
        if (entry.verdict() == FinalVerdict::Failed && attempt->start->directory == now.directory)
          latest.failures.emplace_back(entry.name);
      }
    }
  } catch (const Error&) {
    return {};  // CTest's own list remains.
  }
  return latest;
}

/// Returns the manifest. After a configure that failed, the last query still has the settings.
Manifest manifest_despite_errors(const std::string& folder) {
  for (const char* name : {"/manifest", "/query"}) {
    try {
      return read_manifest(folder + name);
    } catch (const Error&) {
      // The start fails later, and says why.
    }
  }
  Manifest manifest;
  manifest.binary_dir = os::parent_path(folder);
  return manifest;
}

/// Serves one starting CTest.
class Registrar {
 public:
  Registrar(const Registration& request, const Sink& tell)
      : manifest_(manifest_despite_errors(request.folder)),
        run_{{},
             os::absolute_path(cat(manifest_.binary_dir, "/", request.directory)),
             request.started_there,
             request.configuration,
             request.folder},
        tell_(tell),
        resource_spec_(request.resource_spec) {
    run_.source_dir = manifest_.source_dir;
    observe_ctest(run_);
    second_.emplace(run_, manifest_.source_dir);
  }

  Reply serve() {
    Invocation& invocation = run_.invocation;
    if (invocation.preset && filters().are_known()) {
      try {
        second_->read_preset_into(invocation);
      } catch (const Unanswered& error) {
        stop_asking(error);
      }
    }
    if (invocation.lists_as_json) run_.line_of = make_line_finder();
    if (invocation.only_lists) return register_tests();
    Settings settings = settings_despite_errors(manifest_);
    // Beside the outer run's results, these would pass for the latest run.
    if (is_within_run_recorded_in(run_, settings.results))
      settings.results = run_.folder + "/nested-results";
    results_ = settings.results;
    journal_.emplace(settings, manifest_, run_);
    try {
      return register_tests();
    } catch (const Error& error) {
      journal_->record_failure(error.message);
      throw;
    }
  }

 private:
  Filters filters() {
    return {run_.invocation, [this](const Question& question) { return second_->ask(question); }};
  }

  void stop_asking(const Unanswered& error) {
    tell_(cat("GpuSharding: this run's filters cannot be known, because ", error.message, "\n"));
    run_.invocation.filtering = Invocation::Filtering::Unknowable;
  }

  TreeLocation location() const {
    TreeLocation location{run_.folder, read_manifest(run_.folder + "/manifest")};
    if (manifest_.multi_config && run_.configuration.empty()) {
      throw Error("this build has several configurations, and none was chosen",
                  cat("pass one to ctest with -C: ", join(manifest_.configurations, ", ")));
    }
    const auto directory = manifest_.find_directory(run_.directory);
    if (!directory)
      throw Error(cat(run_.directory, " is no longer part of the build"), "run cmake again");
    location.directory = *directory;
    const std::string& program = run_.invocation.program;
    if (ends_with(program, "/ctest")) location.manifest.ctest = program;
    return location;
  }

  Reply register_tests() {
    TreeLocation where = location();
    const Settings settings =
        with_scheduled_shard(gather_planning_settings(manifest_, {{}, run_.configuration}));
    PlannedTree tree(std::move(where), settings);
    if (!tree.plan().deselects()) tree.list(list_all_cases);
    if (run_.invocation.reruns_failed) prepare_rerun(tree);
    tell_all(notices(tree.plan()));
    tell_all(keeping_notices(tree.plan()));
    tell_all(adoption_notices(tree.suite(), tree.manifest(), settings.levels));
    if (const auto& survey = tree.survey()) {
      run_.search_path = survey->search_path;
      if (!survey->resource_spec.empty()) resource_spec_ = survey->resource_spec;
    }
    run_.muting = muting_script(tree.doubled_tests());
    std::string script = devices_script(tree);
    run_.timeout_scale = settings.timeout_scale;
    if (journal_) {
      run_.policy = make_policy(tree.plan(), tree.manifest(), run_, journal_->id(), resource_spec_,
                                [&](std::string_view line) { tell_all({printable(line)}); });
    }
    try {
      script += tests_script(tree);
    } catch (const Unanswered& error) {
      if (run_.invocation.reruns_failed) throw;
      stop_asking(error);
      script += tests_script(tree);
    }
    std::vector<Error> warnings = tree.suite().late_warnings;
    for (Error& failure : tree.listing_failures()) warnings.push_back(std::move(failure));
    return {std::move(script), warnings};
  }

  std::string devices_script(const PlannedTree& tree) {
    const Plan& plan = tree.plan();
    if (plan.machine.groups.empty()) return "";
    const auto reason =
        why_spec_is_taken(tree.suite(), plan.machine, tree.manifest(), run_, resource_spec_);
    run_.allocates_gpus = !reason;
    if (!reason) return resource_spec_script(plan.machine, run_.folder);
    if (tally_of(plan).fitting_gpu_cases > 0)
      tell_all({printable(cat(*reason,
                              ", so the cases take turns on the GPUs by locks, which tests with "
                              "resources of their own do not see"))});
    return "";
  }

  void prepare_rerun(PlannedTree& tree) {
    const Settings& settings = tree.plan().settings;
    const LatestRun latest =
        latest_run(settings.results, identity_of_start(settings, manifest_, run_));
    run_.recorded_failures = latest.failures;
    if (const auto log = FailedLog::find(run_))
      tree.list([&](Plan& plan) {
        list_named_cases(plan, {log->names().begin(), log->names().end()});
      });
    const ProgramIdentities identities(run_.folder);
    present_programs_ = identities.changes_since(latest.programs);
    for (const Declaration& declaration : tree.manifest().declarations) {
      for (const std::string& target : declaration.stale_variants) {
        const std::string name = identities.name_of(declaration.variant_files.at(target));
        if (latest.programs.count(name) != 0) present_programs_[name] = ProgramIdentities::kGone;
      }
    }
  }

  void resume(PlannedTree& tree, Filters& own) {
    StartJournal& journal = journal_.value();
    const Resumption found =
        find_resumption(journal.header_for(tree.plan(), tree.manifest()), results_, run_.folder);
    if (found.begins_new_run && !tree.plan().settings.rerun) {
      journal.begin_new_run();
    } else {
      run_.resumed_journals = found.journals;
    }
    tell_all({!found.journals.empty()
                  ? cat("resuming with ", count_of(tree.resume(run_, own, found.passes), "case"),
                        " that passed before and need not run again")
              : found.obstacle
                  ? cat("this shard's earlier start cannot be resumed, because ", *found.obstacle)
                  : "this run and shard have no earlier start to resume, so every case runs"});
  }

  std::string tests_script(PlannedTree& tree) {
    Filters own = filters();
    if (tree.needs_fitting() && !FailedLog::find(run_)) {
      tree.fit(run_, own, journal_ ? std::optional(journal_->id()) : std::nullopt);
      tell_all(fitting_notices(tree.plan(), tree.commonest_doubt()));
    }
    if (journal_ && tree.plan().settings.resume && !run_.invocation.reruns_failed)
      resume(tree, own);
    remove_old_job_lists(run_.folder);
    Lineup lineup = line_up(tree.plan(), tree.manifest(), run_, own);
    if (!lineup.reruns_cases) tell_all(invocation_notices(lineup.selection, run_.invocation, own));
    std::optional<std::string> path;
    if (journal_ && tree.plan().matrices.empty()) {
      journal_->discard();
    } else if (journal_) {
      path = journal_->record(lineup, tree.manifest(), present_programs_);
      if (!journal_->is_resumed()) tree.record_reuse(lineup.selection, *path);
    }
    return ctest_script(std::move(lineup), run_, path);
  }

  void tell_all(const Strings& lines) const {
    for (const std::string& line : lines) tell_(cat("GpuSharding: ", line, "\n"));
  }

  const Manifest manifest_;
  CTestRun run_;
  const Sink& tell_;
  std::string resource_spec_;
  std::string results_;
  std::optional<SecondCTest> second_;
  std::optional<StartJournal> journal_;  ///< A CTest that only lists its tests has none.
  Programs present_programs_;
};

}  // namespace

Reply registration_script(const Registration& request, const Sink& tell) {
  if (auto script = script_for_second_ctest(request.folder)) return {std::move(*script)};
  return Registrar(request, tell).serve();
}

}  // namespace gpu_sharding
