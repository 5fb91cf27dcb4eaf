#include "plan/space/pruning.h"

#include "base/number.h"
#include "plan/apply_rules.h"
#include "plan/case_names.h"
#include "plan/costs.h"
#include "plan/sample/pools.h"
#include "plan/space/constructor.h"
#include "plan/space/remembered_plan.h"

namespace gpu_sharding {
namespace {

/// Plans one matrix from its census. A level's cases come about in one of three ways. Those that it
/// takes anyway are listed. So is a pool that is sampled as a small matrix's is, because rounds and
/// groups need all its cases. From any other pool, the picks are constructed.
class PrunedPlanner {
 public:
  PrunedPlanner(const Matrix& matrix, const Plan& plan, const Memory& memory)
      : matrix_(matrix),
        plan_(plan),
        memory_(memory),
        census_(matrix, plan.machine, plan.settings) {
    part_ = {&matrix, CaseList(matrix).finish(), {}, census_.kinds()};
    part_.cost_scale = cost_scale_of(matrix, plan);
  }

  MatrixPlan plan() {
    for (size_t level = 0; level < matrix_.levels.size(); ++level) choose_way(level);
    list_what_sampling_needs();
    construction_.pick = [&](size_t level, const auto& given, const auto& kept, uint64_t seed) {
      return constructor_of(level).pick(given, kept, seed);
    };
    estimate_costs_for_budgets(part_, plan_);
    list_picks(sample_own_levels(part_, plan_, memory_, construction_));
    count_possible_pairs();
    return std::move(part_);
  }

 private:
  Constructor& constructor_of(size_t level) {
    return constructors_.try_emplace(level, census_, level, plan_, memory_, part_.cost_scale)
        .first->second;
  }

  Error too_many(size_t level, const std::string& what, double count, std::string hint) const {
    const Place& place = matrix_.levels[level].place;
    return {place.call ? place : matrix_.place,
            cat("too many cases: of ", matrix_.name, ", ", plan_.settings.levels[level], what,
                format_amount(count), ", and the limit is ", with_commas(kMostCases)),
            std::move(hint)};
  }

  void choose_way(size_t level) {
    // A pool of this size is quick to list, and can then have slices for the rounds.
    constexpr double kSmallPool = 100'000;
    const LevelRule& rule = matrix_.levels[level];
    const LevelSet bit = level_bit(level);
    const std::string call =
        cat("gpu_sharding_level(", matrix_.name, " ", plan_.settings.levels[level]);
    const auto* ratio = std::get_if<Ratio>(&rule.share);
    const double taken =
        census_.count([&](const CasePlan& own) { return (own.levels & bit) != 0; });
    if (taken > kMostCases) {
      Strings unruled;
      for (size_t other = level + 1; other < matrix_.levels.size(); ++other) {
        if (!matrix_.levels[other].place.call) unruled.push_back(plan_.settings.levels[other]);
      }
      throw too_many(level, " would take ", taken,
                     ratio != nullptr && ratio->is_one()
                         ? cat("give the level a share, as in ", call,
                               " STRENGTH 2), or COUNT or BUDGET; with RATIO 0 it takes none",
                               unruled.empty() ? "" : ". Do the same for ", join(unruled, ", "))
                         : "INCLUDE marks add them, so make those narrower");
    }
    const double pool = census_.count([&](const CasePlan& own) { return (own.pools & bit) != 0; });
    if (pool == 0) return;
    if (pool > kMostCases && (rule.group || ratio != nullptr)) {
      throw too_many(level, " would list a pool of ", pool,
                     rule.group
                         ? cat("a group's share needs every case listed, so give this matrix a "
                               "rule of its own, as in ",
                               call, " STRENGTH 2)")
                         : "RATIO needs every case listed, so write STRENGTH, COUNT or "
                           "BUDGET in its place");
    }
    const bool is_wide =
        census_.count([](const CasePlan& own) { return !own.barred; }) > kMostCases;
    const bool is_listed =
        rule.group || ratio != nullptr ||
        (!std::holds_alternative<Strength>(rule.share) && (!is_wide || pool <= kSmallPool));
    (is_listed                                    ? listed_pools_
     : std::holds_alternative<Budget>(rule.share) ? drawn_pools_
                                                  : construction_.levels) |= bit;
  }

  /// CTest may need any case that serves a fixture.
  static bool is_always_listed(const CasePlan& own) {
    return own.levels != 0 || (own.serves_fixture && !own.barred);
  }

  void list_what_sampling_needs() {
    const auto is_needed = [&](const CasePlan& own) {
      return is_always_listed(own) || (own.pools & listed_pools_) != 0;
    };
    const double count = census_.count(is_needed);
    refuse_too_many_cases(matrix_, count);
    const double product = matrix_.combination_count();
    if (product <= kMostCases && 2 * count > product) return list(every_combination(matrix_));
    CaseList cases(matrix_);
    census_.add_cases(cases, is_needed);
    for (const Unlisted& kind : census_.kinds()) {
      if (kind.plan.serves_fixture) cases.add(kind.example);  // A guard names one that is barred.
    }
    if (const auto& kept = plan_.settings.kept) {
      const CaseNames names(matrix_);
      for (const std::string& name : kept->names()) {
        if (const auto rows = names.rows_of(name)) cases.add(*rows);
      }
    }
    const auto covers = add_candidates(cases);
    list(std::move(cases).finish());
    for (const auto& [level, cover] : covers) {
      for (const Rows& rows : cover)
        construction_.preferred[level].push_back(part_.set->find(rows).value());
    }
  }

  /// Adds the cases among which each budget chooses, and returns each one's cover of all pairs.
  std::map<size_t, std::vector<Rows>> add_candidates(CaseList& cases) {
    std::map<size_t, std::vector<Rows>> covers;
    const uint64_t seed = sampling_seed(matrix_, plan_.settings, plan_.settings.round);
    for (size_t level = 0; level < matrix_.levels.size(); ++level) {
      if ((drawn_pools_ & level_bit(level)) == 0) continue;
      auto [cover, others] = at_place(matrix_.levels[level].place,
                                      [&] { return constructor_of(level).candidates(seed); });
      for (const Rows& rows : others) cases.add(rows);
      for (const Rows& rows : cover) cases.add(rows);
      covers[level] = std::move(cover);
    }
    return covers;
  }

  void list(const std::shared_ptr<const CaseSet>& set) {
    relist(part_, set, plan_.machine, plan_.settings);
  }

  /// Adds the constructed picks to the list, and drops what only sampling needed.
  void list_picks(const ConstructedPicks& constructed) {
    const auto stays = [&](const CasePlan& own) {
      return own.levels != 0 || own.serves_fixture || (own.pools != 0 && matrix_.shares_a_pool());
    };
    const auto is_listed = [&](const auto& pick) {
      return part_.set->find(pick.first).has_value();
    };
    const auto staying = count_where(part_.cases, stays);
    if (2 * staying < part_.cases.size() || !has_only(constructed, is_listed)) {
      CaseList cases = list_of(part_, stays);
      for (const auto& [rows, levels] : constructed) cases.add(rows);
      list(std::move(cases).finish());
    }
    for (const auto& [rows, levels] : constructed) {
      const CaseNumber number = part_.set->find(rows).value();
      if ((part_.cases[number].pools & levels) != levels) {
        throw Error(matrix_.place,
                    cat("the sampler made ", Case(*part_.set, plan_.machine, number).name(),
                        ", which the rules leave out"),
                    "this is a fault of GpuSharding; please report it");
      }
      part_.cases[number].levels |= levels;
    }
  }

  void count_possible_pairs() {
    std::vector<size_t>& pairs = part_.possible_pairs.emplace();
    std::optional<size_t> of_axes;
    for (size_t level = 0; level < matrix_.levels.size(); ++level) {
      if (!matrix_.levels[level].over.empty()) {
        pairs.push_back(constructor_of(level).possible_pairs());
        continue;
      }
      if (!of_axes) {
        const Diagram runnable = census_.set([](const CasePlan& own) { return !own.barred; });
        Factors axes(census_.space(), plan_.machine, level, runnable);
        of_axes = count_pairs(axes.points(runnable)).value_or(0);
      }
      pairs.push_back(*of_axes);
    }
  }

  const Matrix& matrix_;
  const Plan& plan_;
  const Memory& memory_;
  Census census_;
  MatrixPlan part_;
  LevelSet listed_pools_ = 0;
  LevelSet drawn_pools_ = 0;  ///< These have a budget, and only some of their cases are listed.
  Construction construction_;
  std::map<size_t, Constructor> constructors_;
};

/// Says whether some level may take every combination, and none needs a search among them.
bool needs_every_combination(const Matrix& matrix) {
  const auto takes_all = [](const LevelRule& rule) {
    const auto* ratio = std::get_if<Ratio>(&rule.share);
    return ratio != nullptr && ratio->is_one() && !rule.filter;
  };
  const auto has_strength = [](const LevelRule& rule) {
    return std::holds_alternative<Strength>(rule.share);
  };
  return matrix.invalid.empty() && has_any(matrix.levels, takes_all) &&
         !has_any(matrix.levels, has_strength);
}

}  // namespace

bool is_worth_diagrams(const Matrix& matrix) {
  const double product = matrix.combination_count();
  const auto is_nearly_all = [&](const Axis& axis) {
    return 8 * static_cast<double>(axis.rows()) > product;
  };
  return product > kMostCases ||
         (product > kMostCasesShown && !has_any(matrix.axes, is_nearly_all));
}

void refuse_too_many_cases(const Matrix& matrix, double count) {
  if (count <= kMostCases) return;
  throw Error(matrix.place,
              cat("too many cases: with this matrix, the build would list ", format_amount(count),
                  ", and the limit is ", with_commas(kMostCases)),
              "use fewer values, or give every level of a large matrix a STRENGTH");
}

std::optional<MatrixPlan> plan_by_diagrams(const Matrix& matrix, const Plan& plan,
                                           const Memory& memory) {
  const bool can_walk = matrix.combination_count() <= kMostCases;
  if (!is_worth_diagrams(matrix) || (can_walk && needs_every_combination(matrix)))
    return std::nullopt;
  std::optional<MatrixPlan> part = recall_plan(matrix, plan, memory);
  if (part) return part;
  try {
    naming_if_tangled(matrix, [&] { part = PrunedPlanner(matrix, plan, memory).plan(); });
  } catch (const TooTangled&) {
    if (can_walk) return std::nullopt;
    throw;
  }
  remember_plan(part.value(), plan, memory);
  return part;
}

}  // namespace gpu_sharding
