#include "plan/budget.h"

#include <cmath>
#include <queue>

#include "base/cmake_code.h"
#include "base/hash.h"
#include "base/number.h"
#include "plan/costs.h"
#include "plan/eligibility.h"
#include "plan/jobs.h"
#include "plan/sample/tuples.h"
#include "plan/timetable.h"

namespace gpu_sharding {
namespace {

/// This is left free for starting CTest, and for the devices that finish before the last.
constexpr double kMargin = 0.04;

/// A test's start takes CTest and the launcher this long, which no timing includes.
constexpr double kSecondsToStart = 0.004;

/// What the kept and the reused cases of one matrix cover.
class MatrixCoverage {
 public:
  explicit MatrixCoverage(const CaseSet& set) : space_(set) {
    constexpr double kMostTuples = 2e7;
    for (const size_t strength : {1U, 2U}) space_.add_strength(strength, kMostTuples);
    is_covered_.resize(space_.tuple_count());
  }

  /// Returns what the case would add: 1 for the matrix itself, or else how many values or pairs.
  size_t gain(CaseNumber number, uint32_t strength) const {
    if (strength == 0) return has_case_ ? 0 : 1;
    const TupleSpace::Point point = space_.point(number);
    size_t gain = 0;
    for (const TupleSpace::Choice& choice : space_.choices())
      gain += choice.strength == strength && !is_covered_[choice.tuple_of(point)] ? 1U : 0U;
    return gain;
  }

  void add(CaseNumber number) {
    has_case_ = true;
    const TupleSpace::Point point = space_.point(number);
    for (const TupleSpace::Choice& choice : space_.choices())
      is_covered_[choice.tuple_of(point)] = true;
  }

 private:
  TupleSpace space_;
  std::vector<bool> is_covered_;
  bool has_case_ = false;
};

/// The greedy algorithm for budgeted maximum coverage: it keeps the case that adds most for each
/// second, for as long as one fits. It covers every matrix first, then every value, then every
/// pair. What time is left goes to the other cases in a seeded order. Cases that must run, and
/// those of `INCLUDE` marks, come before all that.
class BudgetCutter {
 public:
  BudgetCutter(Plan& plan, const Ties& ties)
      : plan_(plan), timetable_(plan.machine, plan.settings.sharding.count) {
    for (const Tie& tie : ties) {
      for (const CasePlan* member : tie) leaders_.emplace(member, tie[0]);
    }
    for (const MatrixPlan& part : plan.matrices) {
      cursors_.emplace_back(*part.set, plan.machine);
      coverage_.emplace_back(*part.set);
    }
    kept_counts_.resize(plan.matrices.size());
    for (uint32_t matrix = 0; matrix < plan.matrices.size(); ++matrix) add_candidates(matrix);
    std::sort(candidates_.begin(), candidates_.end(), [](const Candidate& a, const Candidate& b) {
      return std::tie(a.urgency, a.order) < std::tie(b.urgency, b.order);
    });
  }

  bool cut() {
    for (Candidate& candidate : candidates_) {
      if (candidate.urgency != Urgency::Usual) try_to_keep(candidate);
    }
    for (const uint32_t strength : {0U, 1U, 2U}) cover(strength);
    for (Candidate& candidate : candidates_) try_to_keep(candidate);
    if (has_only(candidates_, is_kept)) return false;
    require_a_test();
    for (const Candidate& candidate : candidates_) {
      for (const Member member : members_of(candidate)) {
        CasePlan& planned = plan_of(member);
        planned.shard = candidate.shard.value_or(0);
        if (is_kept(candidate)) continue;
        planned.cut = Skip::Budget;
        planned.levels = 0;
      }
    }
    return true;
  }

 private:
  enum class Urgency : uint8_t { Required, Included, Usual };

  struct Member {
    uint32_t matrix;
    CaseNumber number;
  };

  /// A case, with those that are tied to it.
  struct Candidate {
    Member leader;
    uint64_t order;
    float cost;
    std::optional<uint32_t> shard = {};  ///< It is set once the case is kept.
    Urgency urgency = Urgency::Usual;
    bool is_decided = false;
  };

  static bool is_kept(const Candidate& candidate) { return candidate.shard.has_value(); }

  CasePlan& plan_of(Member member) const {
    return plan_.matrices[member.matrix].cases[member.number];
  }

  Case& case_of(Member member) {
    Case& current = cursors_[member.matrix];
    current.seek(member.number);
    current.bind(plan_of(member).group);
    return current;
  }

  std::vector<Member> members_of(const Candidate& candidate) const {
    const auto tie = tied_.find(&plan_of(candidate.leader));
    return tie == tied_.end() ? std::vector{candidate.leader} : tie->second;
  }

  void add_candidates(uint32_t matrix) {
    const MatrixPlan& part = plan_.matrices[matrix];
    const uint64_t seed = scramble(static_cast<uint64_t>(plan_.settings.seed)) ^
                          static_cast<uint64_t>(plan_.settings.round);
    RuleEvaluator rules(plan_.machine, plan_.settings);
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      const CasePlan& planned = part.cases[number];
      if (planned.is_reused) note_tested({matrix, number});
      if (!planned.is_due) continue;
      const auto leader = leaders_.find(&planned);
      if (leader != leaders_.end()) tied_[leader->second].push_back({matrix, number});
      if (leader != leaders_.end() && leader->second != &planned) continue;
      candidates_.push_back(
          {{matrix, number}, scramble(planned.name_hash ^ scramble(seed)), planned.cost});
      candidates_.back().urgency = urgency_of({matrix, number}, rules);
    }
  }

  Urgency urgency_of(Member member, RuleEvaluator& rules) {
    const Matrix& matrix = *plan_.matrices[member.matrix].matrix;
    // CTest runs a matrix's set-ups and clean-ups whatever their levels.
    if (plan_of(member).serves_fixture && !matrix.adopted) return Urgency::Required;
    const auto includes = [](const Mark& mark) { return mark.include != 0; };
    if (!matrix.adopted && !has_any(matrix.marks, includes)) return Urgency::Usual;
    for (const Decision& decision : rules.evaluate(case_of(member)).levels) {
      if (decision.rule == Rule::Unbuilt) return Urgency::Required;
      if (decision.rule == Rule::IncludeMark) return Urgency::Included;
    }
    return Urgency::Usual;
  }

  /// A gain only ever shrinks, so a candidate is weighed again only when it reaches the top.
  void cover(uint32_t strength) {
    const auto worth = [&](size_t at) {
      const auto [matrix, number] = candidates_[at].leader;
      return static_cast<float>(coverage_[matrix].gain(number, strength)) / candidates_[at].cost;
    };
    std::priority_queue<std::pair<float, uint32_t>> queue;
    for (uint32_t at = 0; at < candidates_.size(); ++at) {
      if (const float own = candidates_[at].is_decided ? 0 : worth(at); own > 0)
        queue.emplace(own, at);
    }
    while (!queue.empty()) {
      const auto [before, at] = queue.top();
      queue.pop();
      const float now = worth(at);
      if (now == before) {
        try_to_keep(candidates_[at]);
      } else if (now > 0) {
        queue.emplace(now, at);
      }
    }
  }

  Booking booking_of(Member member) {
    const CasePlan& planned = plan_of(member);
    const Case& current = case_of(member);
    const Demand demand = demand_of(current);
    Booking booking{planned.cost + kSecondsToStart, planned.group,
                    planned.on_gpu ? demand.gpus : 0};
    if (plan_.machine.groups.empty()) booking.gpus = 0;
    // CTest starts only whole cases on a device.
    if (booking.gpus == 1)
      booking.share =
          1 / std::floor(100.0 / demand.percent_of(plan_.machine.groups[planned.group]));
    const Strings serial = current.listed("RUN_SERIAL");
    booking.is_alone = !serial.empty() && cmake_is_on(serial.back());
    booking.locks = current.listed("RESOURCE_LOCK");
    if (const size_t most = batch_limit(plan_, current); most > 1)
      booking.seconds =
          planned.cost + (starts_process(member.matrix, most) ? kSecondsForContext : 0);
    return booking;
  }

  /// A matrix's batches are cut so that each device of each shard gets as many as the others.
  bool starts_process(uint32_t matrix, size_t most) const {
    const size_t places =
        plan_.settings.sharding.count * std::max<size_t>(plan_.machine.device_count(), 1);
    return kept_counts_[matrix] / places % most == 0;
  }

  void try_to_keep(Candidate& candidate) {
    if (std::exchange(candidate.is_decided, true)) return;
    const std::vector<Member> members = members_of(candidate);
    std::vector<Booking> bookings;
    for (const Member member : members) bookings.push_back(booking_of(member));
    const double limit = plan_.settings.budget.value() * (1 - kMargin);
    candidate.shard =
        timetable_.book(bookings, candidate.urgency == Urgency::Required ? HUGE_VAL : limit);
    if (!candidate.shard) return;
    for (const Member member : members) {
      ++kept_counts_[member.matrix];
      note_tested(member);
    }
  }

  void note_tested(Member member) {
    coverage_[member.matrix].add(member.number);
    const CasePlan& planned = plan_of(member);
    if (planned.serves_fixture || planned.is_reused) return;
    keeps_a_case_ = true;
    keeps_a_gpu_case_ = keeps_a_gpu_case_ || planned.on_gpu;
  }

  /// What has been reused, or runs on the host, must not hide that no due GPU case runs.
  void require_a_test() const {
    std::optional<float> shortest;
    bool lacks_gpu_case = false;
    for (const Candidate& candidate : candidates_) {
      const bool is_lacking = plan_of(candidate.leader).on_gpu && !keeps_a_gpu_case_;
      if (is_kept(candidate) || (keeps_a_case_ && !is_lacking)) continue;
      lacks_gpu_case = lacks_gpu_case || is_lacking;
      shortest = std::min(shortest.value_or(candidate.cost), candidate.cost);
    }
    if (!shortest) return;
    throw Error(
        cat("GPU_SHARDING_BUDGET: no ", lacks_gpu_case ? "GPU " : "", "case fits into ",
            format_number(plan_.settings.budget.value()), " s; the shortest is taken to need ",
            format_number(std::ceil(double{*shortest} * 1000) / 1000),
            " s, beside 4% that stay free and any set-ups"),
        "raise the budget, or give better estimates with GPU_SHARDING_TIMINGS or COST");
  }

  Plan& plan_;
  Timetable timetable_;
  std::vector<Case> cursors_;  ///< These three are by matrix.
  std::vector<MatrixCoverage> coverage_;
  std::vector<size_t> kept_counts_;
  std::map<const CasePlan*, const CasePlan*>
      leaders_;  ///< The first member of each tied case's tie.
  std::map<const CasePlan*, std::vector<Member>> tied_;  ///< A tie's due members, by its leader.
  std::vector<Candidate> candidates_;
  bool keeps_a_case_ = false;
  bool keeps_a_gpu_case_ = false;
};

}  // namespace

bool cut_to_budget(Plan& plan, const Ties& ties) {
  return BudgetCutter(plan, ties).cut();
}

}  // namespace gpu_sharding
