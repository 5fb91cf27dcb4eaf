#include "narrow/narrowing.h"

#include <cmath>
#include <set>

#include "narrow/challenger.h"

namespace gpu_sharding {
namespace {

/// Works in three steps. It finds the faulty axes by bisection between the start and a case that
/// differs wherever it may, as FIC does. It widens the start's value on each to a term. Then it
/// challenges the condition with cases that should fail; one that passes begins another turn.
class Narrower {
 public:
  Narrower(const Paths& paths, const std::vector<NarrowedAxis>& axes, const Assignment& start,
           Trials& trials)
      : paths_(paths), axes_(axes), start_(start), trials_(trials), opposite_(start) {
    for (size_t column = 0; column < axes.size(); ++column) {
      // The far end is the likeliest to lie beyond a bound.
      const std::vector<uint32_t>& rows = axes[column].by_size();
      opposite_[column] =
          2 * axes[column].rank_of(start[column]) < rows.size() ? rows.back() : rows[0];
    }
  }

  Narrowing narrow() {
    constexpr size_t kRepeats = 3;
    const Finding first = trials_.finding_for(start_);
    if (first == Finding::Unknown) return {Narrowing::Result::Skips};
    if (first == Finding::Passes) {
      constexpr size_t kRepeatsOfPass = 7;  // A case that fails half the time then seldom hides it.
      trials_.repeat(start_, kRepeatsOfPass);
      return {Narrowing::Result::Passes};
    }
    do {
      find_faulty_axes();
      condition_.terms.clear();
      for (const size_t column : faulty_) widen(column);
      challenger_.try_inside();
    } while (learn_from(misjudged(Finding::Passes)));
    challenger_.try_outside();
    const auto outside = misjudged(Finding::Fails);
    const auto inside = misjudged(Finding::Passes);
    if (!outside && !inside) {
      // A flaky pass adds a term, which then mostly widens. So such conditions need more proof.
      const bool is_plain = condition_.terms.size() <= 2 && condition_.count_wide_terms() == 0;
      for (const Assignment& passed : proofs_) trials_.repeat(passed, is_plain ? 0 : kRepeats);
      trials_.repeat(start_, is_plain ? 1 : kRepeats);
      return {
          Narrowing::Result::Narrowed, condition(), smallest(), {}, challenger_.count_untried()};
    }
    for (const Assignment& passed : proofs_) trials_.repeat(passed, kRepeats);
    trials_.repeat(outside ? *outside : *inside, kRepeats);
    trials_.repeat(start_, kRepeats);
    if (inside) return {Narrowing::Result::SeveralCauses};
    return {Narrowing::Result::SeveralCauses, condition(), smallest(), outside};
  }

  Strings faulty_parameters() const {
    Strings names;
    for (const size_t column : faulty_) {
      for (std::string& name : axes_[column].parameter_names()) names.push_back(std::move(name));
    }
    return names;
  }

 private:
  /// Returns the path nearest to `target` that has the start's value on each faulty axis, or else
  /// the `changed` one. Away from the start, any other value beats the start's own.
  std::optional<Assignment> nearest(const Assignment& target,
                                    std::pair<size_t, uint32_t> changed = {SIZE_MAX, 0}) const {
    return paths_.cheapest([&](size_t column, uint32_t value) {
      if (column == changed.first) return value == changed.second ? 0 : HUGE_VAL;
      if (faulty_.count(column) != 0) return value == start_[column] ? 0 : HUGE_VAL;
      return value == target[column] ? 0.0 : value == start_[column] ? 2.0 : 1.0;
    });
  }

  void find_faulty_axes() {
    Assignment failing = start_;
    for (far_ = nearest(opposite_).value(); trials_.finding_for(far_) == Finding::Passes;
         far_ = nearest(opposite_).value()) {
      const Contrast contrast = bisect({failing, far_}, paths_, trials_, random_);
      const std::vector<size_t> columns = contrast.differing_columns();
      const auto is_the_starts = [&](size_t column) {
        return contrast.failing[column] == start_[column];
      };
      const auto found = std::find_if(columns.begin(), columns.end(), is_the_starts);
      failing = found == columns.end() ? start_ : contrast.failing;
      if (found == columns.end()) continue;
      faulty_.insert(*found);
      proofs_.push_back(contrast.passing);
      if (faulty_.size() > 2) trials_.repeat(start_, 1);
    }
    if (trials_.finding_for(far_) != Finding::Fails) far_ = failing;
  }

  /// Says whether the case has the start's value on every faulty axis but this one.
  bool differs_only_in(const Assignment& values, size_t column) const {
    return has_only(
        faulty_, [&](size_t other) { return other == column || values[other] == start_[other]; });
  }

  // A second cause in the start would make it fail with any row, so rows are judged in the far
  // case, which has lost that cause. But a row that passes is also tried in the start, to find such
  // a cause.
  void widen(size_t column) {
    Findings& findings = findings_[column];
    findings[start_[column]] = Finding::Fails;
    // A pass of an earlier turn may have been due to an axis that was not yet known to be faulty.
    for (auto finding = findings.begin(); finding != findings.end();)
      finding = finding->second == Finding::Fails ? std::next(finding) : findings.erase(finding);
    for (const Assignment& passed : proofs_) {
      if (passed[column] != start_[column] && differs_only_in(passed, column))
        findings[passed[column]] = Finding::Passes;
    }
    const auto try_in = [&](const Assignment& context, uint32_t row) {
      const auto values = nearest(context, {column, row});
      if (values && has(proofs_, *values) && context == start_) trials_.repeat(*values, 1);
      return values ? trials_.finding_for(*values) : Finding::Unknown;
    };
    bool has_passed_in_start = false;
    const auto judge = [&](uint32_t row) {
      const bool passes = !has_passed_in_start && try_in(start_, row) == Finding::Passes;
      has_passed_in_start = has_passed_in_start || passes;
      findings.emplace(row, passes ? Finding::Passes : try_in(far_, row));
    };
    for (const auto& [own, row] : doubted_) {
      if (own == column) judge(row);
    }
    while (const auto row = axes_[column].next_to_try(findings, start_[column])) judge(*row);
    const auto passed = std::find_if(findings.begin(), findings.end(), [](const auto& finding) {
      return finding.second == Finding::Passes;
    });
    if (passed != findings.end() && !has_passed_in_start) try_in(start_, passed->first);
    AxisTerm term = axes_[column].describe(findings);
    if (!term.text.empty()) condition_.terms.emplace(column, std::move(term));
  }

  /// Takes in a case that has passed although the condition holds for it. Says whether that has
  /// shown something to try: a further faulty axis, or a row that a term took on trust.
  bool learn_from(const std::optional<Assignment>& passed) {
    if (!passed) return false;
    const Assignment pinned = nearest(*passed).value();
    if (trials_.finding_for(pinned) == Finding::Passes) {
      opposite_ = pinned;
      return true;
    }
    const size_t earlier = doubted_.size();
    for (const size_t column : faulty_) doubted_.emplace(column, (*passed)[column]);
    return doubted_.size() > earlier;
  }

  /// Returns a case with this result of which the condition says the opposite.
  std::optional<Assignment> misjudged(Finding wanted) const {
    for (const auto& [values, finding] : trials_.results()) {
      if (finding == wanted && condition_.holds_for(values) == (wanted == Finding::Passes))
        return values;
    }
    return std::nullopt;
  }

  std::string condition() const {
    std::map<size_t, std::string> declared;
    for (const auto& [column, term] : condition_.terms)
      declared[axes_[column].position()] = term.text;
    Strings texts;
    for (const auto& [position, text] : declared) texts.push_back(text);
    return texts.empty() ? "true" : join(texts, " and ");
  }

  Assignment smallest() const {
    std::pair<size_t, Assignment> best = {SIZE_MAX, start_};
    for (const auto& [values, finding] : trials_.results()) {
      size_t size = 0;
      for (size_t column = 0; column < values.size(); ++column)
        size += axes_[column].rank_of(values[column]);
      if (finding == Finding::Fails && condition_.holds_for(values))
        best = std::min(best, {size, values});
    }
    return best.second;
  }

  const Paths& paths_;
  const std::vector<NarrowedAxis>& axes_;
  const Assignment& start_;
  Trials& trials_;
  Random random_{0};
  Assignment opposite_;  ///< The values to try on the axes that are not known to be faulty.
  Assignment far_;  ///< A failing case that shares with the start little but the faulty values.
  std::set<size_t> faulty_;
  std::vector<Assignment> proofs_;  ///< The passes that have shown axes to be faulty.
  std::set<std::pair<size_t, uint32_t>> doubted_;  ///< Rows of columns that widening must try.
  std::map<size_t, Findings> findings_;
  FailureCondition condition_;
  Challenger challenger_{paths_, axes_, start_, condition_, trials_};
};

}  // namespace

Narrowing narrow_failure(const Paths& paths, const std::vector<NarrowedAxis>& axes,
                         const Assignment& start, Trials& trials) {
  Narrower narrower(paths, axes, start, trials);
  Narrowing found;
  try {
    found = narrower.narrow();
  } catch (const Trials::Flaky& flaky) {
    found = {Narrowing::Result::Flaky, {}, {}, flaky.unsteady};
  } catch (const Trials::OutOfRuns&) {
    found = {Narrowing::Result::Unfinished};
  }
  if (found.result != Narrowing::Result::Flaky) found.parameters = narrower.faulty_parameters();
  found.runs = trials.runs();
  return found;
}

}  // namespace gpu_sharding
