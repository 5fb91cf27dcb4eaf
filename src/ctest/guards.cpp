#include "ctest/guards.h"

#include "base/number.h"
#include "ctest/case_labels.h"
#include "declare/names.h"

namespace gpu_sharding {
namespace {

std::string empty_level_name(const std::string& level) {
  return cat(kEmptyLevelStem, level);
}

class GuardMaker {
 public:
  GuardMaker(const Selection& selection, LevelSet asked_levels)
      : selection_(selection),
        settings_(selection.plan->settings),
        tally_(selection.tally),
        asked_levels_(asked_levels) {}

  std::vector<Guard> make() {
    const auto& matrices = selection_.matrices;
    const auto cannot_be_listed = [](const MatrixSelection& matrix) {
      return matrix.part->matrix->listing_failure.has_value();
    };
    if (selection_.has_no_usable_device) {
      add_no_device();
    } else if (has_any(matrices, cannot_be_listed)) {
      // The listing's own guard fails every level and gives the cause, so no guard says that a
      // level is empty.
      add_empty_shards();
    } else if (*std::max_element(tally_.by_level.begin(), tally_.by_level.end()) == 0) {
      add_alarm(Guard::Kind::NothingSelected, "nothing_selected",
                cat("No case is selected. ", breakdown()), settings_.levels);
    } else {
      add_empty_levels();
      add_empty_shards();
    }
    add_missing_set_ups();
    for (const MatrixSelection& matrix : matrices) add_listing_failure(*matrix.part->matrix);
    return std::move(guards_);
  }

 private:
  Guard& add(Guard::Kind kind, const std::string& name, Verdict verdict, std::string message,
             Strings labels) {
    guards_.push_back(
        {kind, cat(kOwnTestPrefix, name), verdict, std::move(message), std::move(labels)});
    return guards_.back();
  }

  /// Adds a guard that fails, unless `IF_EMPTY` excuses the run.
  void add_alarm(Guard::Kind kind, const std::string& name, std::string message, Strings labels) {
    for (const std::string& label : selection_.shard_labels()) labels.push_back(label);
    const bool fails = settings_.if_empty == IfEmpty::Fail;
    message += "\n'gpu-sharding list' gives the reason for each case.";
    if (fails) message += " If this is intended, set GPU_SHARDING_IF_EMPTY=skip.";
    add(kind, name, fails ? Verdict::Failed : Verdict::Skipped, std::move(message),
        std::move(labels));
  }

  std::string breakdown() const {
    if (tally_.skipped.empty()) return "Every case is in other levels only.";
    return cat("Of ", amount_of(tally_.cases, "case"), ": ", tally_.reasons(), ".");
  }

  void add_no_device() {
    Strings labels = settings_.levels;
    const auto add_labels = [&](const Strings& own) {
      for (const std::string& label : own) {
        if (!has(labels, label)) labels.push_back(label);
      }
    };
    for (const MatrixSelection& matrix : selection_.matrices) {
      for (const Strings& own : labels_of_unfit_unlisted(*matrix.part)) add_labels(own);
      for_each_case(
          *selection_.plan, *matrix.part, lacks_device,
          [&](const Case& current, const CasePlan&) { add_labels(own_labels_of(current)); });
    }
    const Machine& machine = selection_.plan->machine;
    const double unfit = tally_.count(Skip::Arch) + tally_.count(Skip::Resources);
    add_alarm(
        Guard::Kind::NoDevice, "no_device",
        cat("No usable device for ", amount_of(unfit, "GPU case"),
            ".\nThis machine: ", machine.description(), ".\n", breakdown(),
            machine.devices.empty()
                ? "\nTo plan without a GPU, set GPU_SHARDING_TARGET_CC or GPU_SHARDING_DEVICE."
                : ""),
        labels);
  }

  /// An empty level is a failure only for a run that may have asked for it.
  void add_empty_levels() {
    for (const std::string& name :
         level_names(settings_.levels, empty_levels(selection_) & asked_levels_)) {
      add_alarm(Guard::Kind::EmptyLevel, empty_level_name(name),
                cat("No case of level ", name, " is selected. ", breakdown()), {name});
    }
  }

  /// A shard may be left without a case of a small level, and must then pass.
  void add_empty_shards() {
    const Sharding& sharding = settings_.sharding;
    if (!sharding.labelled) return;
    LevelSet filled_anywhere = 0;
    for (const LevelSet levels : selection_.levels_of_shard) filled_anywhere |= levels;
    for (const uint32_t shard : sharding.own()) {
      Strings labels =
          level_names(settings_.levels, filled_anywhere & ~selection_.levels_of_shard[shard]);
      if (labels.empty()) continue;
      const std::string message =
          cat("This shard has no case of ", join(labels, ", "), ": the other shards run them all.");
      labels.push_back(sharding.label(shard));
      add(Guard::Kind::EmptyShard, cat(kEmptyShardStem, sharding.label(shard)), Verdict::Passed,
          message, labels);
    }
  }

  /// CTest runs the tests that need a fixture even if its set-up is disabled.
  void add_missing_set_ups() {
    std::map<std::string, bool> can_set_up;
    std::set<std::string> required;
    const Plan& plan = *selection_.plan;
    for (const MatrixPlan& part : plan.matrices) {
      for_each_case(
          plan, part, [](const CasePlan& planned) { return planned.serves_fixture; },
          [&](const Case& current, const CasePlan& planned) {
            // Stock CTest does without a set-up that the project has disabled.
            if (current.adopted() != nullptr && current.adopted()->is_on("DISABLED")) return;
            for (const std::string& fixture : current.listed("FIXTURES_SETUP"))
              can_set_up[fixture] |= !planned.barred;
          });
    }
    for (size_t at = 0; !can_set_up.empty() && at < plan.matrices.size(); ++at) {
      for_each_case(
          plan, plan.matrices[at], [&](const CasePlan& planned) { return !plan.skip_of(planned); },
          [&](const Case& current, const CasePlan&) {
            for (const std::string& fixture : current.listed("FIXTURES_REQUIRED"))
              required.insert(fixture);
          });
    }
    for (const auto& [fixture, can] : can_set_up) {
      if (can || required.count(fixture) == 0) continue;
      const std::string message = cat("Cases need the fixture ", quote(fixture),
                                      ", and its set-up cannot run here; see 'gpu-sharding list'.");
      add(Guard::Kind::NoSetUp, "no_set_up/" + fixture, Verdict::Failed, message, {}).fixture =
          fixture;
    }
  }

  void add_listing_failure(const Matrix& matrix) {
    if (!matrix.listing_failure) return;
    const Error& error = matrix.listing_failure->error;
    Strings labels = settings_.levels;
    for (const std::string& label : selection_.shard_labels()) labels.push_back(label);
    const Strings own = labels_of_unlisted(matrix, settings_.levels).front();
    labels.insert(labels.end(), own.begin(), own.end());
    add(Guard::Kind::CannotList, "cannot_list/" + matrix.label, Verdict::Failed,
        cat("Cannot list the cases of ", matrix.name, ": ", error.message, "\n", error.hint),
        labels)
        .matrix = &matrix;
  }

  const Selection& selection_;
  const Settings& settings_;
  const Tally& tally_;
  LevelSet asked_levels_;
  std::vector<Guard> guards_;
};

}  // namespace

std::vector<Guard> guards_for(const Selection& selection, LevelSet asked_levels) {
  if (selection.matrices.empty()) return {};
  return GuardMaker(selection, asked_levels).make();
}

// A level is asked for if a test gets through with its label, and not without.
LevelSet levels_asked_for(const Selection& selection, LevelSet levels, Filters& filters) {
  const Strings& names = selection.plan->settings.levels;
  const Strings without = selection.shard_labels();
  std::deque<Strings> lists;
  StandIns stand_ins;
  for (const std::string& level : level_names(names, levels)) {
    lists.emplace_back(without).push_back(level);
    const std::string name = cat(kOwnTestPrefix, empty_level_name(level));
    stand_ins.insert(stand_ins.end(), {{name, &lists.back()}, {name, &without}});
  }
  const std::vector<bool> passes = filters.let_through(stand_ins);
  LevelSet asked = 0;
  for (size_t at = 0; at < lists.size(); ++at) {
    if (passes[2 * at] && !passes[2 * at + 1])
      asked |= level_bit(level_index(names, lists[at].back()));
  }
  return asked;
}

std::vector<Guard> level_markers(const Selection& selection) {
  std::vector<Guard> markers;
  for (const std::string& level : selection.plan->settings.levels) {
    markers.push_back({Guard::Kind::Marker, cat(kLevelMarker, level), Verdict::Passed,
                       "The filters let this level through.", selection.shard_labels()});
    markers.back().labels.push_back(level);
  }
  return markers;
}

LevelSet empty_levels(const Selection& selection) {
  LevelSet levels = 0;
  for (size_t level = 0; level < selection.tally.by_level.size(); ++level) {
    if (selection.tally.by_level[level] == 0) levels |= level_bit(level);
  }
  return levels;
}

}  // namespace gpu_sharding
