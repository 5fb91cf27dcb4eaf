#include "report/explain.h"

#include <array>

#include "base/number.h"
#include "harness/registry.h"
#include "job/attempt.h"
#include "os/environment.h"
#include "plan/jobs.h"
#include "plan/reasons.h"
#include "report/locate.h"
#include "report/status.h"

namespace gpu_sharding {
namespace {

std::string share_text(const Share& share) {
  if (const auto* count = std::get_if<Count>(&share)) return cat("at count ", count->cases);
  if (const auto* strength = std::get_if<Strength>(&share))
    return cat("at strength ", strength->values);
  if (const auto* budget = std::get_if<Budget>(&share))
    return cat("within ", format_number(budget->seconds), " s");
  return "at ratio " + std::get<Ratio>(share).text();
}

std::string level_reason(const Plan& plan, const MatrixPlan& part, size_t level,
                         const Decision& decision, bool runs) {
  const LevelRule& rule = part.matrix->levels[level];
  if (runs && has(std::array{Rule::ExcludeMark, Rule::Filter, Rule::RatioZero}, decision.rule))
    return "a test that it is tied to runs";
  switch (decision.rule) {
    case Rule::ExcludeMark: return "an EXCLUDE mark applies";
    case Rule::IncludeMark: return "an INCLUDE mark applies";
    case Rule::Unbuilt: return "it stands for the tests of a program that is not built";
    case Rule::Filter: return "the filter is false: " + (rule.filter ? rule.filter->text : "");
    case Rule::RatioZero: return "the ratio is 0";
    case Rule::RatioOne:
      return rule.filter ? "the filter holds: " + rule.filter->text : "the level takes every case";
    default: break;
  }
  double pool = 0;
  uint64_t picked = 0;
  for (const MatrixPlan& member : plan.matrices) {
    if (&member != &part && (!rule.group || member.matrix->levels[level].group != rule.group))
      continue;
    member.for_each_kind([&](const CasePlan& planned, double count) {
      pool += (planned.pools >> level & 1U) * count;
      picked += (planned.pools & planned.levels) >> level & 1U;
    });
  }
  return cat(runs ? "" : "not ", "among the ", with_commas(picked), " sampled from a pool of ",
             format_amount(pool), " ", share_text(rule.share),
             rule.group ? " of the group " + *rule.group : "");
}

std::optional<std::string> where(const Place* place) {
  if (place == nullptr || !place->call) return std::nullopt;
  return file_and_line(*place->call);
}

class Explainer {
 public:
  Explainer(const Plan& plan, FoundCase found)
      : plan_(plan),
        part_(*found.part),
        planned_(part_.cases[found.number]),
        case_(*part_.set, plan.machine, found.number),
        eligibility_(RuleEvaluator(plan.machine, plan.settings).evaluate(case_)),
        json_(case_to_json(plan, case_, planned_, eligibility_)) {}

  Explanation explain(const Manifest& manifest, const std::optional<std::string>& reuse) {
    text_ = cat(case_.name(), " (", case_status(plan_, case_, planned_, eligibility_), ")\n");
    const std::string declared = where(&part_.matrix->place).value_or("");
    add_row("declared", declared);
    json_.emplace_back("declared", declared);
    add_row("machine", plan_.machine.description());
    add_decisions();
    if (planned_.levels != 0) {
      add_row("shard", cat(planned_.shard + 1, "/", plan_.settings.sharding.count));
    }
    if (eligibility_.demand.has_own_gpus) {
      add_row("devices", "the test's own, whatever GPUS, PERCENT and MEMORY say");
    } else if (!eligibility_.barred && planned_.on_gpu) {
      const DeviceGroup& group = plan_.machine.groups[planned_.group];
      add_row("devices", cat(eligibility_.demand.gpus, " x ", group.device.name.value_or("GPU"),
                             ", at ", eligibility_.demand.percent_of(group), "%"));
    }
    if (reuse) add_row("reuse", *reuse);
    json_.emplace_back("reuse", reuse);
    add_command(manifest);
    return {printable(text_), json_};
  }

 private:
  void add_row(const std::string& title, const std::string& content) {
    constexpr size_t kTitleWidth = 9;
    text_ += cat("  ", title, std::string(kTitleWidth - std::min(title.size(), kTitleWidth), ' '),
                 " ", content, "\n");
  }

  void add_decisions() {
    Json::Array decisions;
    for (size_t level = 0; level < plan_.settings.levels.size(); ++level) {
      const bool runs = (planned_.levels & level_bit(level)) != 0;
      const Decision decision =
          eligibility_.barred ? *eligibility_.barred : eligibility_.levels[level];
      const bool is_cut =
          planned_.cut && (skip_for(decision.rule) == Skip::Sampled ||
                           has(std::array{Rule::IncludeMark, Rule::RatioOne}, decision.rule));
      const Skip skip = is_cut ? planned_.cut.value() : skip_for(decision.rule);
      const std::string reason = eligibility_.barred ? barred_reason(case_, eligibility_, decision)
                                 : is_cut            ? spared_reason(plan_.settings, skip)
                                          : level_reason(plan_, part_, level, decision, runs);
      const std::string& label = skip_label(skip);
      const auto rule = is_cut ? std::nullopt : where(decision.place);
      add_row(plan_.settings.levels[level],
              cat(runs ? "runs" : label, ": ", reason, rule ? cat(" (", *rule, ")") : ""));
      decisions.emplace_back(Json::Object{{"level", plan_.settings.levels[level]},
                                          {"runs", runs},
                                          {"skip", runs ? Json() : Json(label)},
                                          {"reason", reason},
                                          {"rule", rule}});
    }
    json_.emplace_back("decisions", decisions);
  }

  void add_command(const Manifest& manifest) {
    try {
      case_.bind(planned_.group);
      Job job = without_harness(case_.adopted() != nullptr
                                    ? standalone_job(plan_, manifest, case_, os::variable)
                                    : make_job(plan_, manifest, case_));
      fill_in_folder(job, "{case.dir}");
      if (job.xfail) {
        const auto rule = where(&xfail_rule(case_)->condition.place);
        add_row("xfail", cat(job.xfail->reason, " (", rule.value_or(""), ")"));
      }
      add_row("command", reproduction(job));
      json_.emplace_back("command", job.process_of(0).command);
    } catch (const Error& error) {
      // A case that does not run may have values that its command cannot take, which may be why a
      // rule leaves it out.
      if (planned_.levels != 0) throw;
      add_row("command", "none: " + error.message);
      json_.emplace_back("command", Json());
    }
  }

  const Plan& plan_;
  const MatrixPlan& part_;
  const CasePlan& planned_;
  Case case_;
  const Eligibility eligibility_;
  std::string text_;
  Json::Object json_;
};

}  // namespace

Explanation explain_case(const Plan& plan, const Manifest& manifest, FoundCase found,
                         const std::optional<std::string>& reuse) {
  return Explainer(plan, found).explain(manifest, reuse);
}

}  // namespace gpu_sharding
