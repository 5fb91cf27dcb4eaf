#include "plan/audit.h"

#include "plan/reasons.h"
#include "plan/space/examples.h"

namespace gpu_sharding {
namespace {

class Auditor {
 public:
  Auditor(const std::vector<Plan>& plans, size_t part)
      : plans_(plans), part_(part), set_(*plans[0].matrices[part].set), matrix_(set_.matrix()) {}

  MatrixAudit audit() {
    audit_.matrix = &matrix_;
    audit_.levels_of_case.resize(set_.size());
    audit_.valid.resize(set_.size());
    for (const Plan& plan : plans_) {
      for (CaseNumber number = 0; number < set_.size(); ++number) {
        const CasePlan& planned = plan.matrices[part_].cases[number];
        audit_.levels_of_case[number] |= planned.levels;
        if (planned.barred != Skip::Invalid) audit_.valid[number] = true;
      }
    }
    audit_.valid_count =
        static_cast<double>(std::count(audit_.valid.begin(), audit_.valid.end(), true));
    for (const Plan& plan : plans_) {
      audit_.unlisted_valid = std::max(
          audit_.unlisted_valid, plan.matrices[part_].count_unlisted([](const CasePlan& planned) {
            return planned.barred != Skip::Invalid;
          }));
    }
    audit_.valid_count += audit_.unlisted_valid;
    if (set_.size() == 0) return std::move(audit_);
    for (size_t axis = 0; axis < matrix_.axes.size(); ++axis) add_dead_values(axis);
    add_idle_rules();
    return std::move(audit_);
  }

 private:
  /// A case that gets as far through the selection rules as any of its row.
  struct Nearest {
    LevelSet levels = 0;
    std::optional<Skip> skip;
    const Plan* plan = nullptr;
    CaseNumber number = 0;
  };

  static Skip skip_in_all_levels(const CasePlan& planned) {
    return planned.barred.value_or(planned.pools != 0 ? Skip::Sampled : Skip::Level);
  }

  void add_dead_values(size_t axis) {
    Rows combination(matrix_.axes.size());
    std::vector<Nearest> rows(matrix_.axes[axis].rows());
    for (const Plan& plan : plans_) {
      for (CaseNumber number = 0; number < set_.size(); ++number) {
        const CasePlan& planned = plan.matrices[part_].cases[number];
        set_.read_rows(number, combination);
        Nearest& row = rows[combination[axis]];
        const Skip skip = skip_in_all_levels(planned);
        if (!row.skip || skip > row.skip) row = {row.levels, skip, &plan, number};
        row.levels |= planned.levels;
      }
    }
    const auto all = static_cast<LevelSet>((uint64_t{1} << plans_[0].settings.levels.size()) - 1);
    for (size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].levels == all) continue;
      const Skip skip = rows[row].skip.value_or(Skip::Level);
      audit_.dead_values.push_back(
          {row_text(axis, row), reason_of(axis, row, rows[row]), skip, all & ~rows[row].levels});
    }
  }

  std::string row_text(size_t axis, size_t row) const {
    if (!matrix_.axes[axis].names_parameters) return matrix_.axes[axis].labels[row].substr(1);
    Strings parts;
    for (const Parameter& parameter : matrix_.parameters) {
      if (parameter.axis == axis)
        parts.push_back(cat(parameter.name, "=", parameter.cells[row].value.text()));
    }
    return join(parts, ", ");
  }

  std::string reason_of(size_t axis, size_t row, const Nearest& nearest) const {
    if (nearest.skip == Skip::Sampled) return "not sampled";
    if (nearest.skip == Skip::Level) return "filtered or excluded";
    const Plan& plan = *nearest.plan;
    RuleEvaluator rules(plan.machine, plan.settings);
    Case current(set_, plan.machine, nearest.number);
    if (nearest.skip == Skip::Invalid && plan.matrices[part_].count_unlisted() == 0) {
      if (const auto reason = reason_of_whole_row(axis, row)) return *reason;
    }
    const Eligibility& eligibility = rules.evaluate(current);
    return barred_reason(current, eligibility, eligibility.barred.value_or(Decision()));
  }

  /// Returns the reason of an `invalid` rule that holds for every case of the row. It explains the
  /// row better than a rule that holds only for some.
  std::optional<std::string> reason_of_whole_row(size_t axis, size_t row) const {
    for (const InvalidRule& rule : matrix_.invalid) {
      std::optional<std::string> reason;
      const bool spares_one = any_case([&](const Case& current) {
        if (current.row(axis) != row) return false;
        if (!reason && rule.reason) reason = current.expand(*rule.reason);
        return !current.satisfies(rule.condition);
      });
      if (!spares_one) return reason;
    }
    return std::nullopt;
  }

  /// Says whether `holds` is true of any case on any machine. A case for which it throws does not
  /// count, because an earlier rule may be there to keep that case out.
  template <class Predicate>
  bool any_case(const Predicate& holds) const {
    for (const Plan& plan : plans_) {
      Case current(set_, plan.machine);
      for (CaseNumber number = 0; number < set_.size(); ++number) {
        current.seek(number);
        current.bind(plan.matrices[part_].cases[number].group);
        try {
          if (holds(current)) return true;
        } catch (const Error&) {
          continue;
        }
      }
    }
    return false;
  }

  void check(const Place& place, const std::optional<Expression>& condition) {
    if (!condition) return;
    const Expression& expression = *condition;
    const auto holds_unlisted = [&](const Plan& plan) {
      return plan.matrices[part_].count_unlisted() > 0 &&
             may_hold_anywhere(expression, matrix_, plan.machine);
    };
    if (!any_case([&](const Case& current) { return current.evaluate(expression).truthy(); }) &&
        !has_any(plans_, holds_unlisted))
      audit_.idle_rules.push_back({place, expression.text});
  }

  void add_idle_rules() {
    for (const LevelRule& rule : matrix_.levels) check(rule.place, rule.filter);
    for (const Mark& mark : matrix_.marks) check(mark.condition.place, mark.condition.when);
    for (const InvalidRule& rule : matrix_.invalid)
      check(rule.condition.place, rule.condition.when);
    for (const Condition& large : matrix_.large) check(large.place, large.when);
    for (const XfailRule& rule : matrix_.xfail) check(rule.condition.place, rule.condition.when);
  }

  const std::vector<Plan>& plans_;
  const size_t part_;
  const CaseSet& set_;
  const Matrix& matrix_;
  MatrixAudit audit_;
};

}  // namespace

std::vector<MatrixAudit> audit_plans(const std::vector<Plan>& plans) {
  std::vector<MatrixAudit> audits;
  for (size_t part = 0; part < plans[0].matrices.size(); ++part)
    audits.push_back(Auditor(plans, part).audit());
  return audits;
}

}  // namespace gpu_sharding
