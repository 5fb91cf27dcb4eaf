#include "ctest/roster.h"

#include <unordered_map>
#include <unordered_set>

#include "plan/reasons.h"

namespace gpu_sharding {
namespace {

size_t count_values(const Parameter& parameter) {
  std::unordered_set<std::string> values;
  for (const auto& cell : parameter.cells) values.insert(cell.value.source());
  return values.size();
}

bool could_run(const CasePlan& planned) {
  return !planned.barred || planned.barred == Skip::Large;
}

/// Builds a matrix of a roster, with only the rows that its cases have.
class MatrixBuilder {
 public:
  explicit MatrixBuilder(const MatrixPlan& part)
      : part_(part), numbers_(part.matrix->axes.size()), rows_(numbers_.size()) {
    const Matrix& matrix = *part.matrix;
    built_ = {matrix.name, matrix.label, !matrix.adopted && matrix.options.serves_fixture()};
    built_.is_adopted = matrix.adopted.has_value();
    built_.axes.resize(matrix.axes.size());
    for (const Parameter& parameter : matrix.parameters)
      built_.parameters.push_back({parameter.name, parameter.axis, {}, count_values(parameter)});
  }

  void add(CaseNumber number, Roster::Placement placement) {
    part_.set->read_rows(number, rows_);
    for (size_t axis = 0; axis < rows_.size(); ++axis) rows_[axis] = own_row(axis, rows_[axis]);
    built_.add_case(rows_, placement);
  }

  Roster::Matrix take() { return std::move(built_); }

 private:
  uint32_t own_row(size_t axis, uint32_t row) {
    const auto [entry, is_new] = numbers_[axis].try_emplace(row, numbers_[axis].size());
    if (!is_new) return entry->second;
    const Matrix& matrix = *part_.matrix;
    built_.axes[axis].labels.push_back(matrix.axes[axis].labels[row]);
    built_.axes[axis].positions.push_back(row);
    for (size_t slot = 0; slot < matrix.parameters.size(); ++slot) {
      const Parameter& parameter = matrix.parameters[slot];
      if (parameter.axis == axis)
        built_.parameters[slot].values.push_back(parameter.cells[row].value.source());
    }
    return entry->second;
  }

  const MatrixPlan& part_;
  Roster::Matrix built_;
  std::vector<std::unordered_map<uint32_t, uint32_t>> numbers_;  ///< By axis and declared row.
  Rows rows_;
};

/// Returns the shards after this start's whose cases its roster has too. Each roster has about
/// three times its own cases, or more while all rosters together stay small.
std::set<uint32_t> neighbouring_shards(const Selection& selection) {
  constexpr size_t kCasesOfAllRosters = 250'000;
  const uint32_t count = selection.plan->settings.sharding.count;
  std::vector<size_t> sizes(count);
  for (const MatrixSelection& matrix : selection.matrices) {
    for (const SelectedCase& selected : matrix.expected)
      ++sizes[matrix.part->cases[selected.number].shard];
  }
  const std::set<uint32_t> own(selection.shards.begin(), selection.shards.end());
  size_t listed = 0;
  for (const uint32_t shard : own) listed += sizes[shard];
  const size_t most = std::max(3 * listed, kCasesOfAllRosters / count);
  std::set<uint32_t> shards;
  for (uint32_t step = 1; step < count && !own.empty(); ++step) {
    const uint32_t shard = (selection.shards[0] + step) % count;
    if (own.count(shard) != 0) continue;
    // Naming a shard takes room too, even if it is empty.
    if ((listed += sizes[shard] + 1) > most) break;
    shards.insert(shard);
  }
  return shards;
}

class RosterMaker {
 public:
  RosterMaker(const Selection& selection, std::string filtered)
      : selection_(selection),
        plan_(*selection.plan),
        rules_(plan_.machine, plan_.settings),
        filtered_(std::move(filtered)),
        neighbours_(neighbouring_shards(selection)) {}

  Roster make(const CaseNumbers& own) {
    std::set<uint32_t> shards = neighbours_;
    shards.insert(selection_.shards.begin(), selection_.shards.end());
    roster_.shards.assign(shards.begin(), shards.end());
    double left_out = plan_.case_count();
    for (const MatrixSelection& matrix : selection_.matrices)
      left_out -= static_cast<double>(matrix.expected.size());
    const bool gives_reasons = has(selection_.shards, 0U) && left_out <= kMostCasesShown;
    for (size_t matrix = 0; matrix < own.size(); ++matrix)
      add(selection_.matrices[matrix], own[matrix], gives_reasons);
    return std::move(roster_);
  }

 private:
  void add(const MatrixSelection& selected, const std::vector<CaseNumber>& own,
           bool gives_reasons) {
    const MatrixPlan& part = *selected.part;
    MatrixBuilder matrix(part);
    Case current(*part.set, plan_.machine);
    bool is_partial = part.count_unlisted(could_run) > 0;
    auto next_own = own.begin();
    auto next_expected = selected.expected.begin();
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      const CasePlan& planned = part.cases[number];
      const bool is_own = next_own != own.end() && *next_own == number;
      const bool is_expected =
          next_expected != selected.expected.end() && next_expected->number == number;
      if (is_own) ++next_own;
      if (is_expected) ++next_expected;
      is_partial = is_partial || (!is_expected && could_run(planned));
      if (is_own || (is_expected && neighbours_.count(planned.shard) != 0)) {
        matrix.add(number, Roster::InShard{planned.shard, planned.serves_fixture});
      } else if (gives_reasons && !is_expected) {
        matrix.add(number, left_out(current, number, planned));
      }
    }
    Roster::Matrix built = matrix.take();
    built.is_partial = is_partial;
    if (built.size() > 0) roster_.matrices.push_back(std::move(built));
  }

  Roster::LeftOut left_out(Case& current, CaseNumber number, const CasePlan& planned) {
    if (planned.barred) {
      current.seek(number);
      return barred(current, *planned.barred);
    }
    const auto skip = plan_.skip_of(planned);
    if (planned.cut) return because(spared_reason(plan_.settings, *planned.cut));
    if (skip == Skip::Sampled) return because(not_sampled_);
    return because(skip == Skip::Level ? outside_level_ : filtered_);
  }

  Roster::LeftOut barred(Case& current, Skip skip) {
    // A reason can name the case's values, and so be different for each of a million.
    constexpr size_t kMostReasons = 200;
    try {
      const Eligibility& eligibility = rules_.evaluate(current);
      const std::string reason =
          barred_reason(current, eligibility, eligibility.barred.value_or(Decision())) +
          more_on_barred(eligibility, plan_.machine);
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

  const Selection& selection_;
  const Plan& plan_;
  RuleEvaluator rules_;
  const std::string not_sampled_ = "not sampled";
  const std::string outside_level_ = outside_level_reason(plan_.settings);
  const std::string filtered_;
  const std::set<uint32_t> neighbours_;
  std::map<std::string, uint32_t> reasons_;
  Roster roster_;
};

}  // namespace

Roster roster_of(const Selection& selection, const CaseNumbers& own, const std::string& filtered) {
  return RosterMaker(selection, filtered).make(own);
}

}  // namespace gpu_sharding
