#include "report/list.h"

#include "base/number.h"
#include "plan/level_totals.h"
#include "plan/tally.h"
#include "report/status.h"
#include "report/summary.h"

namespace gpu_sharding {
namespace {

/// Writes `line(Case, CasePlan, Eligibility)` for each listed case, in large pieces.
template <class Line>
void write_cases(const Plan& plan, const Sink& out, const Line& line) {
  constexpr size_t kPiece = 1U << 16U;
  const bool deselects = list_deselects(plan.settings);
  RuleEvaluator rules(plan.machine, plan.settings);
  std::string text;
  for (const MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part, [&](const CasePlan& planned) { return !deselects || !plan.skip_of(planned); },
        [&](Case& current, const CasePlan& planned) {
          text += line(current, planned, rules.evaluate(current));
          if (text.size() > kPiece) out(std::exchange(text, {}));
        });
  }
  out(text);
}

}  // namespace

bool list_deselects(const Settings& settings) {
  return settings.deselect.value_or(false) || settings.large == LargeCases::Only;
}

void write_list(const Plan& plan, const Sink& out, Style style) {
  write_cases(
      plan, out, [&](const Case& current, const CasePlan& planned, const Eligibility& eligibility) {
        const std::string status = printable(case_status(plan, current, planned, eligibility));
        return cat("SHARDING ", current.name(), " (",
                   plan.skip_of(planned) ? style.doubtful(status) : style.good(status), ")\n");
      });
  const Tally tally = tally_of(plan);
  out("\n");
  for (const MatrixPlan& part : plan.matrices) {
    const double count = part.count_unlisted();
    if (count == 0 || list_deselects(plan.settings)) continue;
    const auto is_invalid = [](const CasePlan& planned) { return planned.barred == Skip::Invalid; };
    out(printable(
        cat("Too many to list: ",
            amount_of(count,
                      part.count_unlisted(std::not_fn(is_invalid)) == 0 ? "invalid case" : "case"),
            " of ", part.matrix->name, ", which no level takes\n")));
  }
  const auto plain = [](double count) { return replace_all(format_amount(count), ",", ""); };
  out(cat(join(coverage_lines(plan), "\n"), "\n", plain(tally.cases), " tests collected, ",
          tally.running, " tests selected, ",
          plain(tally.cases - static_cast<double>(tally.running)), " tests skipped.\n"));
}

void write_list_json(const Plan& plan, const Sink& out) {
  const Tally tally = tally_of(plan);
  Json::Object coverage;
  for (const auto& [cases, pairs, possible_pairs, seconds] : level_totals(plan)) {
    coverage.emplace_back(plan.settings.levels[coverage.size()],
                          Json::Object{{"cases", cases},
                                       {"pairs", pairs},
                                       {"possible_pairs", possible_pairs},
                                       {"seconds", seconds}});
  }
  std::string head =
      Json(Json::Object{
               {"version", 1},
               {"levels", plan.settings.levels},
               {"shards", plan.settings.sharding.count},
               {"machine", plan.machine.name()},
               {"seed", plan.settings.seed},
               {"round", plan.settings.round},
               {"plan", plan.fingerprint},
               {"coverage", coverage},
               {"collected", count_to_json(tally.cases)},
               {"valid", count_to_json(tally.valid())},
               {"counts_are_exact", is_exact(tally.cases)},
               {"selected", tally.running},
               {"skipped", count_to_json(tally.cases - static_cast<double>(tally.running))}})
          .dump();
  head.pop_back();
  out(head + ", \"cases\": [");
  const char* separator = "\n";
  write_cases(plan, out,
              [&](const Case& current, const CasePlan& planned, const Eligibility& eligibility) {
                return std::exchange(separator, ",\n") +
                       Json(case_to_json(plan, current, planned, eligibility)).dump();
              });
  out("\n]}\n");
}

}  // namespace gpu_sharding
