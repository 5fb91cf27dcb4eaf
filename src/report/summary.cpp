#include "report/summary.h"

#include "base/number.h"
#include "plan/level_totals.h"
#include "plan/tally.h"
#include "plan/variants.h"
#include "report/wording.h"

namespace gpu_sharding {

namespace {

bool reaches_program(const Matrix& matrix, size_t axis) {
  const auto is_of_axis = [&](const Node& node) {
    return (node.kind == Node::Kind::Parameter && matrix.parameters[node.slot].axis == axis) ||
           node.name == "case.name" || node.name == "case.seed";
  };
  const Options& options = matrix.options;
  if (!matrix.changes.empty()) return true;
  std::vector<const Template*> texts;
  if (options.working_directory) texts.push_back(&*options.working_directory);
  for (const Template& word : matrix.command) texts.push_back(&word);
  for (const auto& [name, value] : options.environment) texts.push_back(&value);
  const auto uses_axis = [&](const Quantity& option) {
    return option && any_node(option->root, is_of_axis);
  };
  if (matrix.variants) {
    for (const Template& parameter : matrix.variants->parameters) texts.push_back(&parameter);
  }
  return uses_axis(options.gpus) || uses_axis(options.ranks) ||
         has_any(texts, [&](const Template* text) { return text->any_field(is_of_axis); });
}

/// Returns the parameters of each axis that the program never sees. Such an axis repeats one test,
/// as when `${m}` was written for `{m}`. That can be intended, so it is not a warning.
Strings unused_axes(const Plan& plan) {
  Strings found;
  for (const MatrixPlan& part : plan.matrices) {
    const Matrix& matrix = *part.matrix;
    for (const Parameter& parameter : matrix.parameters) {
      if (parameter.cells.size() > 1 && !reaches_program(matrix, parameter.axis)) {
        found.push_back(cat("{", parameter.name, "} of ", matrix.name));
      }
    }
  }
  return found;
}

Strings empty_budgets(const Plan& plan) {
  Strings lines;
  for (const MatrixPlan& part : plan.matrices) {
    LevelSet pooled = 0;
    LevelSet taken = 0;
    part.for_each_kind([&](const CasePlan& planned, double) {
      pooled |= planned.pools;
      if (planned.cut) taken |= planned.pools;
      taken |= planned.levels;
    });
    // A group's share need not reach each member.
    for (size_t level = 0; level < part.matrix->levels.size(); ++level) {
      if (part.matrix->levels[level].group) taken |= level_bit(level);
    }
    for (const std::string& level : level_names(plan.settings.levels, pooled & ~taken))
      lines.push_back(cat(level, " runs no case of ", part.matrix->name,
                          part.count_unlisted() > 0
                              ? ", because none that it looked at fits its BUDGET"
                              : ", because none fits its BUDGET"));
  }
  return lines;
}

/// Says whether the timings may apply to the plan. A matrix whose cases are not all listed, or
/// cannot run here, gets the benefit of the doubt.
bool has_a_timed_case(const Plan& plan, const Timings& timings) {
  return has_any(plan.matrices, [&](const MatrixPlan& part) {
    return part.count_unlisted() > 0 ||
           has_only(part.cases,
                    [](const CasePlan& planned) { return planned.barred.has_value(); }) ||
           has_any(part.cases, [&](const CasePlan& planned) {
             return timings.find(planned.name_hash).has_value();
           });
  });
}

std::optional<std::string> variants_line(const Plan& plan) {
  size_t all = 0;
  for (const MatrixPlan& part : plan.matrices)
    all += variants_of(*part.matrix, plan.settings).size();
  if (all == 0) return std::nullopt;
  Strings levels;
  for (size_t level = 0; level < plan.settings.levels.size(); ++level) {
    levels.push_back(cat(plan.settings.levels[level], " needs ",
                         with_commas(targets_of_level(plan, level).variants.size())));
  }
  return cat(count_of(all, "variant"), ": ", join(levels, ", "));
}

std::set<std::string> groups_with_late_members(const Plan& plan) {
  std::set<std::string> groups;
  for (const MatrixPlan& part : plan.matrices) {
    for (const LevelRule& rule : part.matrix->levels) {
      if (rule.group && part.matrix->is_listed_late) groups.insert(*rule.group);
    }
  }
  return groups;
}

Strings plan_notices(const Plan& plan) {
  Strings lines = shortened(empty_budgets(plan), 4);
  if (plan.settings.timings && !has_a_timed_case(plan, *plan.settings.timings))
    lines.emplace_back(
        "GPU_SHARDING_TIMINGS has none of the cases; 'merge --timings' brings it up to date");
  Strings unasked;
  for (const MatrixPlan& part : plan.matrices) {
    if (plan.settings.where && !part.matrix->where) unasked.push_back(part.matrix->name);
  }
  if (!unasked.empty())
    lines.push_back("GPU_SHARDING_WHERE leaves out what lacks one of its names: " +
                    join(shortened(unasked, 4), ", "));
  if (!plan.settings.deselect && plan.case_count() > kMostCasesShown) {
    lines.push_back(
        cat("more than ", with_commas(kMostCasesShown),
            " cases, so CTest gets only those that run (GPU_SHARDING_DESELECT=OFF shows all)"));
  }
  return lines;
}

}  // namespace

Strings keeping_notices(const Plan& plan) {
  const Settings& settings = plan.settings;
  if (!settings.kept) return {};
  size_t count = 0;
  for (const MatrixPlan& part : plan.matrices) {
    for (const CasePlan& planned : part.cases) {
      const auto is_kept_in = [&](const std::string& level) {
        return settings.kept->has(level, planned.name_hash);
      };
      const Strings levels =
          level_names(settings.levels, planned.cut ? ~LevelSet{0} : planned.levels);
      count += has_any(levels, is_kept_in) ? 1U : 0U;
    }
  }
  return {cat("keeping ", with_commas(count), " of the ",
              count_of(settings.kept->names().size(), "pick"), " in GPU_SHARDING_KEEP")};
}

Strings summary_lines(const Plan& plan) {
  const auto adopts = [](const MatrixPlan& part) { return part.matrix->adopted.has_value(); };
  if (has_only(plan.matrices, adopts)) return {};
  const Settings& settings = plan.settings;
  Tally tally = tally_of(plan);
  const double valid = tally.valid();
  // What remains is why valid cases run in no level at all.
  for (const Skip skip : {Skip::Invalid, Skip::Level, Skip::Sampled, Skip::Shard}) {
    tally.skipped.erase(skip);
  }
  if (tally.needing_device_facts > 0) tally.skipped.erase(Skip::Resources);
  Strings lines = {cat(count_of(plan.matrices.size(), "matrix", "matrices"), ", ",
                       amount_of(tally.cases, "case"), ", ", format_amount(valid), " valid",
                       tally.skipped.empty() ? "" : "; " + tally.reasons())};

  const uint32_t shards = settings.sharding.count;
  if (shards > 1) lines.back() += cat("; in ", shards, " shards");
  if (plan.machine.basis == Machine::Basis::AnyDevice)
    lines.back() += "; given a GPU that suits every case:";
  for (std::string& line : tally.cases > 0 ? coverage_lines(plan) : Strings())
    lines.push_back(std::move(line));
  if (const auto line = variants_line(plan)) lines.push_back(*line);
  Strings late;
  for (const MatrixPlan& part : plan.matrices) {
    if (part.matrix->is_listed_late && !adopts(part)) late.push_back(part.matrix->name);
  }
  if (!late.empty())
    lines.push_back("not counted until ctest lists their cases: " + join(shortened(late, 4), ", "));
  for (const std::string& group : groups_with_late_members(plan))
    lines.push_back(
        cat("the share of the group ", group, " is settled when ctest lists its cases"));
  if (tally.needing_device_facts > 0) {
    lines.push_back(cat("not counted: ", amount_of(tally.needing_device_facts, "case"),
                        " that device facts will decide when ctest starts"));
  }
  for (std::string& line : plan_notices(plan)) lines.push_back(std::move(line));
  if (const Strings unused = unused_axes(plan); !unused.empty()) {
    lines.push_back("the program never gets " + join(shortened(unused, 4), ", "));
  }
  return lines;
}

Strings coverage_lines(const Plan& plan) {
  const std::vector<LevelTotals> levels = level_totals(plan);
  Strings lines;
  for (size_t level = 0; level < levels.size(); ++level) {
    if (plan.settings.level.value_or(level) != level) continue;
    const auto& [cases, pairs, possible_pairs, seconds] = levels[level];
    lines.push_back(cat(plan.settings.levels[level], " runs ", count_of(cases, "case"),
                        possible_pairs == 0 ? ""
                                            : cat(", covering ", with_commas(pairs), " of ",
                                                  count_of(possible_pairs, "pair")),
                        ", in about ", format_duration(seconds)));
  }
  return lines;
}

Strings fitting_notices(const Plan& plan, const std::optional<std::string>& doubt) {
  const Settings& settings = plan.settings;
  size_t reused = 0;
  size_t due = 0;
  size_t cut = 0;
  for (const MatrixPlan& part : plan.matrices) {
    for (const CasePlan& planned : part.cases) {
      reused += planned.is_reused ? 1 : 0;
      due += planned.is_due ? 1 : 0;
      cut += planned.cut == Skip::Budget ? 1U : 0U;
    }
  }
  const char* const scope = settings.sharding.count > 1 ? " of all shards" : "";
  Strings lines;
  if (!settings.reuse.empty()) {
    lines.push_back(
        reused > 0 && due == 0
            ? cat("reusing all ", count_of(reused, "case"), scope, ", so nothing has to run")
            : cat("reusing ", with_commas(reused), " of ", count_of(reused + due, "case"), scope));
  }
  if (doubt) lines.push_back(printable(*doubt));
  if (settings.budget && due > 0) {
    const size_t devices = std::max<size_t>(plan.machine.devices.size(), 1);
    lines.push_back(cat(with_commas(due - cut), " of ", count_of(due, "case"), scope,
                        " fit the budget of ", format_duration(*settings.budget),
                        devices > 1 ? cat(", given ctest -j", devices, " or more") : "",
                        settings.timings
                            ? ""
                            : "; without GPU_SHARDING_TIMINGS a case counts as its COST, or 1 s"));
  }
  return lines;
}

Strings notices(const Plan& plan) {
  Strings doubts;
  for (const Error& warning : plan.machine.warnings) doubts.push_back(warning.message);
  for (const Problem& problem : plan.machine.problems) {
    if (problem.cause == Cause::Prohibited) doubts.push_back(problem.message);
  }
  Strings lines = plan_notices(plan);
  for (std::string& line : shortened(doubts, 4)) lines.push_back(std::move(line));
  for (std::string& line : lines) line = printable(line);
  return lines;
}

}  // namespace gpu_sharding
