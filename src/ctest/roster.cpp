#include "ctest/roster.h"

#include "plan/reasons.h"

namespace gpu_sharding {
namespace {

Roster::Matrix without_placements(const Matrix& matrix) {
  Roster::Matrix copy{matrix.name, matrix.label, matrix.options.serves_fixture()};
  for (const Axis& axis : matrix.axes) copy.axes.push_back(axis.labels);
  for (const Parameter& parameter : matrix.parameters) {
    copy.parameters.push_back({parameter.name, parameter.axis, {}});
    for (const Cell& cell : parameter.cells)
      copy.parameters.back().values.push_back(cell.value.source());
  }
  return copy;
}

class RosterMaker {
 public:
  RosterMaker(const Plan& plan, const Invocation& invocation)
      : plan_(plan),
        rules_(plan.machine, plan.settings),
        filtered_("not selected by ctest " + shell_line(invocation.filter_arguments)) {}

  void add(const MatrixSelection& selected) {
    const MatrixPlan& part = *selected.part;
    Roster::Matrix matrix = without_placements(*part.matrix);
    size_t placed = 0;
    // The format has a place for every combination, even for one that the plan has no case for.
    const auto leave_out_up_to = [&](size_t combination) {
      if (combination > placed) matrix.place(combination - placed, because("not in the plan"));
      placed = combination + 1;
    };
    Case current(*part.set, plan_.machine);
    Rows rows(matrix.axes.size());
    auto expected = selected.expected.begin();
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      part.set->read_rows(number, rows);
      leave_out_up_to(matrix.combination_of(rows));
      if (expected != selected.expected.end() && expected->number == number) {
        matrix.place(1, Roster::InShard{part.cases[number].shard});
        ++expected;
      } else {
        matrix.place(1, left_out(current, number, part.cases[number]));
      }
    }
    leave_out_up_to(matrix.combination_count());
    roster_.matrices.push_back(std::move(matrix));
  }

  Roster take() { return std::move(roster_); }

 private:
  Roster::LeftOut left_out(Case& current, CaseNumber number, const CasePlan& planned) {
    if (planned.barred) {
      current.seek(number);
      return barred(current, *planned.barred);
    }
    const auto skip = plan_.skip_of(planned);
    if (skip == Skip::Sampled) return because(not_sampled_);
    return because(skip == Skip::Level ? outside_level_ : filtered_);
  }

  Roster::LeftOut barred(Case& current, Skip skip) {
    // A reason can name the case's values, and so be different for each of a million.
    constexpr size_t kMostReasons = 200;
    try {
      const Eligibility& eligibility = rules_.evaluate(current);
      const std::string reason =
          barred_reason(current, eligibility, eligibility.barred.value_or(Decision()));
      if (reasons_.size() < kMostReasons || reasons_.count(reason) != 0) return because(reason);
    } catch (const Error&) {
      // A reason that cannot be worded must not stop the run.
    }
    return because(skip_label(skip));
  }

  Roster::LeftOut because(const std::string& reason) {
    const auto [entry, is_new] = reasons_.try_emplace(reason, reasons_.size());
    if (is_new) roster_.reasons.push_back(reason);
    return {entry->second};
  }

  const Plan& plan_;
  RuleEvaluator rules_;
  const std::string not_sampled_ = "not sampled";
  const std::string outside_level_ = outside_level_reason(plan_.settings);
  const std::string filtered_;
  std::map<std::string, uint32_t> reasons_;
  Roster roster_;
};

}  // namespace

Roster roster_of(const Selection& selection, const Invocation& invocation) {
  RosterMaker maker(*selection.plan, invocation);
  for (const MatrixSelection& matrix : selection.matrices) maker.add(matrix);
  return maker.take();
}

}  // namespace gpu_sharding
