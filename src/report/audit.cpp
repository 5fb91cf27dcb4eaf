#include "report/audit.h"

#include "base/number.h"
#include "plan/audit.h"
#include "plan/tally.h"
#include "report/locate.h"
#include "report/status.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

constexpr size_t kMostListed = 8;

class MatrixReport {
 public:
  MatrixReport(const std::vector<Plan>& plans, size_t part, const MatrixAudit& audit, Style style)
      : plans_(plans), part_(part), audit_(audit), matrix_(*audit.matrix), style_(style) {}

  void add_to(AuditReport& report) {
    const double cases =
        matrix_.adopted ? static_cast<double>(audit_.valid.size()) : matrix_.combination_count();
    const double valid = audit_.valid_count;
    const Json::Object json = {{"name", matrix_.name},          {"cases", count_to_json(cases)},
                               {"valid", count_to_json(valid)}, {"machines", machines()},
                               {"dead_values", dead_values()},  {"levels", levels(valid)},
                               {"idle_rules", idle_rules()}};
    report.matrices.emplace_back(json);
    report.findings += findings_;
    if (!noteworthy_) return;
    report.text +=
        cat(style_.strong(printable(matrix_.name)), " (",
            printable(file_and_line(*matrix_.place.call)), "): ", amount_of(cases, "case"), ", ",
            format_amount(valid), " valid\n", indented(lines_, 2), "\n");
  }

 private:
  void note(std::string line) {
    lines_.push_back(std::move(line));
    noteworthy_ = true;
  }

  Json machines() {
    Json::Array json;
    for (const Plan& plan : plans_) {
      Tally tally;
      plan.matrices[part_].for_each_kind(
          [&](const CasePlan& planned, double count) { tally.add(plan.skip_of(planned), count); });
      const std::string machine = plan.machine.name();
      json.emplace_back(Json::Object{{"machine", machine}, {"running", tally.running}});
      if (tally.running == 0) {
        note(cat("On ", machine, ": ", style_.bad("none runs"), " (", tally.reasons(), ")"));
      } else {
        lines_.push_back(cat("On ", machine, ": ", count_of(tally.running, "runs", "run")));
        runs_somewhere_ = true;
      }
    }
    if (!runs_somewhere_) ++findings_;
    return json;
  }

  Json dead_values() {
    Json::Array json;
    std::map<std::pair<Skip, std::string>, Strings> by_reason;
    const size_t level_count = plans_[0].settings.levels.size();
    for (const auto& [text, reason, skip, levels] : audit_.dead_values) {
      if (level_names(plans_[0].settings.levels, levels).size() < level_count) continue;
      json.emplace_back(
          Json::Object{{"value", text}, {"skip", skip_label(skip)}, {"reason", reason}});
      // If the whole matrix runs nowhere, only marked and invalid values are worth a line.
      if (!runs_somewhere_ && skip > Skip::Invalid) continue;
      by_reason[{skip, printable(reason)}].push_back(printable(text));
      if (skip != Skip::Marked && skip != Skip::Large) ++findings_;
    }
    Strings lines;
    for (const auto& [cause, values] : by_reason) {
      lines.push_back(cat(style_.bad(cause.first == Skip::Invalid ? "Never valid" : "Never runs"),
                          ": ", join(shortened(values, kMostListed), "; "),
                          cause.first == Skip::Marked ? " (marked SKIP: " : " (", cause.second,
                          ")"));
    }
    for (const std::string& line : shortened(lines, 3 * kMostListed)) note(line);
    return json;
  }

  Strings idle_cases(size_t level) const {
    Strings names;
    Case current(*plans_[0].matrices[part_].set, plans_[0].machine);
    for (CaseNumber number = 0; number < audit_.valid.size(); ++number) {
      if (!audit_.valid[number] || (audit_.levels_of_case[number] & level_bit(level)) != 0)
        continue;
      current.seek(number);
      names.push_back(current.name());
    }
    return names;
  }

  Json levels(double valid) {
    const Settings& settings = plans_[0].settings;
    Json::Object json;
    for (size_t level = 0; level < settings.levels.size(); ++level) {
      if (settings.level.value_or(level) != level) continue;
      Strings values;
      Strings own;  // Another level does run these values.
      for (const MatrixAudit::DeadValue& value : audit_.dead_values) {
        if ((value.levels & level_bit(level)) == 0) continue;
        values.push_back(value.text);
        if (level_names(settings.levels, value.levels).size() < settings.levels.size())
          own.push_back(printable(value.text));
      }
      const Strings cases = idle_cases(level);
      const double left_out = static_cast<double>(cases.size()) + audit_.unlisted_valid;
      json.emplace_back(settings.levels[level],
                        Json::Object{{"cases", audit_.unlisted_valid == 0 ? Json(cases) : Json()},
                                     {"left_out", count_to_json(left_out)},
                                     {"values", values}});
      if (left_out == 0 || !runs_somewhere_) continue;
      const bool takes_none = !has_any(audit_.levels_of_case, [&](LevelSet own_levels) {
        return (own_levels & level_bit(level)) != 0;
      });
      note(cat(settings.levels[level], " leaves out ", format_amount(left_out), " of ",
               amount_of(valid, "valid case"),
               own.empty() || takes_none
                   ? ""
                   : ", among them every case with " + join(shortened(own, kMostListed), "; ")));
    }
    return json;
  }

  Json idle_rules() {
    Json::Array json;
    for (const auto& [place, text] : audit_.idle_rules) {
      const std::string where = file_and_line(*place.call);
      json.emplace_back(
          Json::Object{{"rule", where}, {"command", place.call->command}, {"condition", text}});
      note(cat(style_.doubtful("Never holds"), ": ", printable(text), " (gpu_sharding_",
               place.call->command, ", ", printable(where), ")"));
      ++findings_;
    }
    return json;
  }

  const std::vector<Plan>& plans_;
  const size_t part_;
  const MatrixAudit& audit_;
  const Matrix& matrix_;
  const Style style_;
  Strings lines_;
  size_t findings_ = 0;
  bool runs_somewhere_ = false;
  bool noteworthy_ = false;
};

}  // namespace

AuditReport audit_report(const std::vector<Plan>& plans, Style style) {
  AuditReport report;
  const std::vector<MatrixAudit> audits = audit_plans(plans);
  for (size_t part = 0; part < audits.size(); ++part)
    MatrixReport(plans, part, audits[part], style).add_to(report);
  report.text += cat(count_of(report.findings, "finding"), " in ",
                     count_of(audits.size(), "matrix", "matrices"), ".\n");
  return report;
}

}  // namespace gpu_sharding
